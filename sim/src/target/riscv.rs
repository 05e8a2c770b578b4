//! Sets of RISC-V extensions that no processor can have, which llvm-mca refuses too.

const EXCLUSIVE: [(&str, &str); 5] =
    [("f", "zfinx"), ("d", "xwchc"), ("xwchc", "zcb"), ("zclsd", "zcf"), ("zcmp", "xqccmp")];

/// These reuse the encodings of the compressed double-precision loads and stores.
const IN_PLACE_OF_ZCD: [&str; 5] = ["zcmt", "zcmp", "xqccmp", "xqciac", "xqcicm"];

const RV32_ONLY: &str = "zcf xwchc zclsd zilsd xqcia xqciac xqcibi xqcibm xqcicli xqcicm xqcics \
    xqcicsr xqciint xqciio xqcilb xqcili xqcilia xqcilo xqcilsm xqcisim xqcisls xqcisync";

/// What is wrong with the extensions, if anything.
pub(super) fn conflict(has: impl Fn(&str) -> bool) -> Option<String> {
    if has("zvl32b") && !has("zve32x") {
        return Some("'zvl*b' requires 'v' or 'zve*' extension to also be specified".into());
    }
    if let Some((one, other)) = EXCLUSIVE.iter().find(|(one, other)| has(one) && has(other)) {
        return Some(format!("'{one}' and '{other}' extensions are incompatible"));
    }
    if let Some(compression) = ["c", "zcd"].iter().find(|name| has("d") && has(name))
        && let Some(name) = IN_PLACE_OF_ZCD.iter().find(|name| has(name))
    {
        return Some(format!(
            "'{name}' extension is incompatible with '{compression}' extension when 'd' extension \
             is enabled"
        ));
    }
    let narrow = has("64bit").then(|| RV32_ONLY.split_whitespace().find(|name| has(name)))?;
    narrow.map(|name| format!("'{name}' is only supported for 'rv32'"))
}

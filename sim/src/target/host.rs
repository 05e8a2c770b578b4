//! LLVM's name for the CPU that this runs on.

/// `None` if the CPU is not one that we know.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub(super) fn cpu() -> Option<&'static str> {
    let cpuid = raw_cpuid::CpuId::new();
    let signature = cpuid.get_feature_info()?;
    let (family, model) = (signature.family_id(), signature.model_id());
    match cpuid.get_vendor_info()?.as_str() {
        "GenuineIntel" => x86::intel(family, model),
        "AuthenticAMD" => x86::amd(family, model),
        _ => None,
    }
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
pub(super) fn cpu() -> Option<&'static str> {
    if cfg!(target_vendor = "apple") {
        return Some("apple-m1");
    }
    arm::from_cpuinfo(&std::fs::read_to_string("/proc/cpuinfo").ok()?)
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[rustfmt::skip]
    pub(super) const INTEL_FAMILY_6: &[(&str, &[u8])] = &[
        ("core2", &[0x0f, 0x16]), ("penryn", &[0x17, 0x1d]), ("nehalem", &[0x1a, 0x1e, 0x1f, 0x2e]),
        ("westmere", &[0x25, 0x2c, 0x2f]), ("sandybridge", &[0x2a, 0x2d]),
        ("ivybridge", &[0x3a, 0x3e]), ("haswell", &[0x3c, 0x3f, 0x45, 0x46]),
        ("broadwell", &[0x3d, 0x47, 0x4f, 0x56]), ("skylake", &[0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6]),
        ("skylake-avx512", &[0x55]), ("cannonlake", &[0x66]), ("icelake-client", &[0x7d, 0x7e]),
        ("icelake-server", &[0x6a, 0x6c]), ("tigerlake", &[0x8c, 0x8d]), ("rocketlake", &[0xa7]),
        ("alderlake", &[0x97, 0x9a]), ("raptorlake", &[0xb7, 0xba, 0xbf]),
        ("meteorlake", &[0xaa, 0xac]), ("arrowlake", &[0xb5, 0xc5]), ("arrowlake-s", &[0xc6]),
        ("lunarlake", &[0xbd]), ("pantherlake", &[0xcc]), ("sapphirerapids", &[0x8f]),
        ("emeraldrapids", &[0xcf]), ("graniterapids", &[0xad]), ("graniterapids-d", &[0xae]),
        ("bonnell", &[0x1c, 0x26, 0x27, 0x35, 0x36]),
        ("silvermont", &[0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5d]), ("goldmont", &[0x5c, 0x5f]),
        ("goldmont-plus", &[0x7a]), ("tremont", &[0x86, 0x8a, 0x96, 0x9c]), ("gracemont", &[0xbe]),
        ("sierraforest", &[0xaf]), ("grandridge", &[0xb6]), ("clearwaterforest", &[0xdd]),
        ("knl", &[0x57]), ("knm", &[0x85]),
    ];

    pub(super) fn intel(family: u8, model: u8) -> Option<&'static str> {
        match (family, model) {
            // Three generations of server share one model number.
            (6, 0x55) if is_x86_feature_detected!("avx512bf16") => Some("cooperlake"),
            (6, 0x55) if is_x86_feature_detected!("avx512vnni") => Some("cascadelake"),
            (6, _) => {
                INTEL_FAMILY_6.iter().find(|(_, models)| models.contains(&model)).map(|row| row.0)
            }
            (19, 1) => Some("diamondrapids"),
            _ => None,
        }
    }

    pub(super) fn amd(family: u8, model: u8) -> Option<&'static str> {
        Some(match (family, model) {
            (0x15, 0x02 | 0x10..=0x1f) => "bdver2",
            (0x15, 0x30..=0x3f) => "bdver3",
            (0x15, 0x60..=0x7f) => "bdver4",
            (0x15, _) => "bdver1",
            (0x16, _) => "btver2",
            (0x17, ..0x30) => "znver1",
            (0x17, _) => "znver2",
            (0x19, 0x10..=0x1f | 0x60..=0x7f | 0xa0..=0xaf) => "znver4",
            (0x19, _) => "znver3",
            (0x1a, _) => "znver5",
            _ => return None,
        })
    }

    #[test]
    fn every_detected_cpu_has_a_model() {
        for (family, model) in (0..32).flat_map(|family| (0..=255).map(move |m| (family, m))) {
            for cpu in [intel(family, model), amd(family, model)].into_iter().flatten() {
                let isa = crate::isa::InstructionSet::of(crate::isa::Architecture::X86);
                assert!(isa.cpu_named(cpu).is_some_and(|cpu| cpu.model.is_some()), "{cpu}");
            }
        }
    }
}

#[cfg(any(test, not(any(target_arch = "x86", target_arch = "x86_64"))))]
mod arm {
    /// By implementer and part number.
    #[rustfmt::skip]
    const PARTS: &[(u16, u16, &str)] = &[
        (0x41, 0xd03, "cortex-a53"), (0x41, 0xd04, "cortex-a35"), (0x41, 0xd05, "cortex-a55"),
        (0x41, 0xd07, "cortex-a57"), (0x41, 0xd08, "cortex-a72"), (0x41, 0xd09, "cortex-a73"),
        (0x41, 0xd0a, "cortex-a75"), (0x41, 0xd0b, "cortex-a76"), (0x41, 0xd0d, "cortex-a77"),
        (0x41, 0xd41, "cortex-a78"), (0x41, 0xd42, "cortex-a78ae"), (0x41, 0xd4b, "cortex-a78c"),
        (0x41, 0xd46, "cortex-a510"), (0x41, 0xd80, "cortex-a520"), (0x41, 0xd47, "cortex-a710"),
        (0x41, 0xd4d, "cortex-a715"), (0x41, 0xd81, "cortex-a720"), (0x41, 0xd87, "cortex-a725"),
        (0x41, 0xd44, "cortex-x1"), (0x41, 0xd4c, "cortex-x1c"), (0x41, 0xd48, "cortex-x2"),
        (0x41, 0xd4e, "cortex-x3"), (0x41, 0xd82, "cortex-x4"), (0x41, 0xd85, "cortex-x925"),
        (0x41, 0xd0c, "neoverse-n1"), (0x41, 0xd49, "neoverse-n2"), (0x41, 0xd8e, "neoverse-n3"),
        (0x41, 0xd40, "neoverse-v1"), (0x41, 0xd4f, "neoverse-v2"), (0x41, 0xd84, "neoverse-v3"),
        (0x43, 0x0af, "thunderx2t99"), (0x46, 0x001, "a64fx"), (0x48, 0xd01, "tsv110"),
        (0x4e, 0x010, "olympus"), (0x51, 0x001, "oryon-1"), (0x6d, 0xd49, "neoverse-n2"),
        (0xc0, 0xac3, "ampere1"), (0xc0, 0xac4, "ampere1a"), (0xc0, 0xac5, "ampere1b"),
    ];
    const APPLE: u16 = 0x61;

    /// Where cores differ, Linux lists the biggest last.
    pub(super) fn from_cpuinfo(text: &str) -> Option<&'static str> {
        let last = |field: &str| {
            let line = text.lines().rfind(|line| line.starts_with(field))?;
            u16::from_str_radix(line.split_once("0x")?.1.trim(), 16).ok()
        };
        let core = (last("CPU implementer")?, last("CPU part")?);
        let listed = PARTS.iter().find(|row| (row.0, row.1) == core).map(|row| row.2);
        listed.or((core.0 == APPLE).then_some("apple-m1"))
    }

    #[test]
    fn the_last_core_names_the_cpu() {
        let core = |part| format!("CPU implementer\t: 0x41\nCPU part\t: {part}\n\n");
        assert_eq!(from_cpuinfo(&(core("0xd05") + &core("0xd0b"))), Some("cortex-a76"));
        assert_eq!(from_cpuinfo(&core("0xfff")), None);
    }
}

//! `-html`. The tests that open the page in Chromium run with `--include-ignored`.

use std::fs;
use std::time::Duration;

use crate::command::{DOT_PRODUCT, assert_contains, failure, report};

const HOSTILE: &str = r#"# LLVM-MCA-BEGIN </h2><img src=x onerror="document.title='hit'">
leaq "</code><img src=x>"(%rip), %rax
"#;

/// The value of `probe`, an expression that runs once the page has.
fn in_chromium(page: &str, probe: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let script = format!("<script>document.body.textContent = `@@${{{probe}}}@@`</script>");
    fs::write(&path, page.to_owned() + &script).unwrap();
    let profile = format!("--user-data-dir={}", folder.path().display());
    let arguments = ["--headless", "--no-sandbox", "--dump-dom", &profile, path.to_str().unwrap()];
    let offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
    let chromium = duct::cmd("chromium", offline.into_iter().chain(arguments));
    let running = chromium.stdout_capture().stderr_null().start().unwrap();
    let Some(output) = running.wait_timeout(Duration::from_secs(120)).unwrap() else {
        running.kill().unwrap();
        panic!("Chromium did not finish");
    };
    String::from_utf8_lossy(&output.stdout).split("@@").nth(1).unwrap().to_owned()
}

#[test]
fn the_page_is_written_beside_the_usual_report() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let printed = report(&format!("-html={}", path.display()), DOT_PRODUCT);
    assert_eq!(printed, report("", DOT_PRODUCT));
    let page = fs::read_to_string(&path).unwrap();
    assert_contains(
        &page,
        &["Total Cycles <b>211</b>", ">JFPA<", "[9,2] vhaddps", "of 64 entries"],
    );

    failure(&format!("-html={}", path.display()), "nonsense");
    assert_eq!(fs::read_to_string(&path).unwrap(), page);
}

#[test]
fn names_and_symbols_are_escaped() {
    let page = report("-html=- -mcpu=btver2,atom", HOSTILE);
    assert!(!page.contains("<img"));
    assert_contains(&page, &["&#60;/h2&#62;&#60;img", "&#60;/code&#62;&#60;img"]);
}

#[test]
#[ignore = "needs chromium"]
fn names_and_symbols_stay_text_in_a_browser() {
    let probe = "document.querySelector('.timeline .rows > div')
            .dispatchEvent(new MouseEvent('mouseover', { bubbles: true })),
        [document.images.length, document.querySelector('h2').textContent.includes('<img'),
         document.querySelector('.details').textContent.includes('<img')]";
    assert_eq!(in_chromium(&report("-html=-", HOSTILE), probe), "0,true,true");
}

#[test]
#[ignore = "needs chromium"]
fn hovering_shows_dependencies_far_down_ten_thousand_rows() {
    let flags = "-html=- -iterations=2500 -timeline-max-iterations=2500";
    let page = report(flags, &format!("{DOT_PRODUCT}nop"));
    let probe = "(() => {
        const panel = document.querySelector('.timeline');
        const rows = panel.querySelectorAll('.rows > div');
        panel.scrollTop = rows[9988].offsetHeight * 9988;
        panel.dispatchEvent(new Event('scroll'));
        const [bar, frame] = [rows[9989].lastChild, panel].map((it) => it.getBoundingClientRect());
        const inSight = bar.top > frame.top && bar.bottom < frame.bottom
            && bar.left > frame.left && bar.left < frame.right;
        rows[9989].dispatchEvent(new MouseEvent('mouseover', { bubbles: true }));
        const marked = (role) => panel.querySelector(role).firstChild.textContent.split(' ')[0];
        return [rows.length, inSight, marked('.producer'), marked('.consumer')].join(' ');
    })()";
    assert_eq!(in_chromium(&page, probe), "10000 true [2497,0] [2497,2]");
}

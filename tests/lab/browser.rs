//! The HTML report in Chromium.

use holdshort_mock_servers::lab::Browser;
use serde_json::json;

use crate::common::{Shell, hostile};

const SHOWN: &str = "[...document.querySelectorAll('.finding')].filter(it => it.offsetParent).length";

#[test]
fn the_page_fits_filters_prints_and_loads_nothing() {
    let (shell, browser) = (Shell::new(), Browser::start());
    hostile::write(&shell);
    let findings = shell.run("demo --format json --output demo.html --output demo.json").findings();
    shell.run("merge hostile.json --output hostile.html").exits(1);
    shell.run("merge hostile.json demo.json --output fleet.html").exits(1);
    for (page, width) in ["hostile", "fleet", "demo"].into_iter().flat_map(|page| [(page, 360), (page, 1280)])
    {
        browser.open(&shell.path(&format!("{page}.html")), width);
        let seen = browser.evaluate(
            "[document.documentElement.scrollWidth <= innerWidth, performance.getEntriesByType('resource').length,
              document.images.length, document.scripts.length, document.querySelector('.verdict').innerText,
              [...document.links].every(link => link.protocol == 'https:'), document.body.innerText.includes('<img src')]",
        );
        assert_eq!(seen, json!([true, 0, 0, 1, "NO-GO", true, page != "demo"]), "{page} at {width}");
        assert_eq!(browser.complaints(), json!([]));
    }
    assert_eq!(
        browser.evaluate("[...document.querySelectorAll('.stops li')].map(it => it.innerText)"),
        json!(["1.7.6", "1.8.4"])
    );

    assert_eq!(browser.evaluate(SHOWN), findings.len());
    browser.click("[value=blocker]");
    assert_eq!(
        browser.evaluate(SHOWN),
        findings.iter().filter(|finding| !finding.starts_with("blocker")).count()
    );
    browser.click("[value=blocker]");
    browser.type_into("#words", "NEVER-released etcd");
    assert_eq!(browser.evaluate(SHOWN), 1);

    browser.as_printed();
    let printed = browser.evaluate("[document.getElementById('filters').offsetParent, document.body.innerText.includes('The filter hides')]");
    assert_eq!(printed, json!([null, true]));
}

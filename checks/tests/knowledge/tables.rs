//! Looks versions and regions up in the built-in tables.

use holdshort_engine::knowledge::ReleaseStatus;

use crate::built_in;

#[test]
fn tells_a_hole_in_the_lists_from_their_edge() {
    let engine = built_in::engine();
    let knowledge = engine.knowledge();
    for (project, version, release_status) in [
        ("etcd", "2.2.5", ReleaseStatus::Released),
        ("etcd", "3.5.21-0", ReleaseStatus::Released),
        ("etcd", "2.5.2", ReleaseStatus::NeverReleased),
        ("etcd", "0.4.9", ReleaseStatus::BeyondData),
        ("kubernetes", "1.30", ReleaseStatus::Released),
        ("kubernetes", "1.30.41", ReleaseStatus::NeverReleased),
        ("kubernetes", "1.30.0-rc.1", ReleaseStatus::BeyondData),
        ("kubernetes", "1.37.90", ReleaseStatus::BeyondData),
        ("kubernetes", "1.90", ReleaseStatus::BeyondData),
        ("rke2", "1.33.4+rke2r1", ReleaseStatus::Released),
        ("rke2", "1.33.4+rke2r7", ReleaseStatus::NeverReleased),
    ] {
        assert_eq!(
            knowledge.releases(project).unwrap().release_status(&version.parse().unwrap()),
            release_status,
            "{version}"
        );
    }
}

#[test]
fn guesses_what_was_meant() {
    let engine = built_in::engine();
    let knowledge = engine.knowledge();
    for (project, typed, meant) in [
        ("etcd", "2.5.2", Some("2.2.5")),
        ("kubernetes", "1.30.41", Some("1.30.14")),
        ("kubernetes", "1,34", Some("1.34")),
        ("kubernetes", "v1.34..3", Some("1.34.3")),
        ("kubernetes", "1.34.x", Some("1.34")),
        ("kubernetes", "latest", None),
        ("rke2", "1.33.4+rke2r7", Some("1.33.4+rke2r1")),
    ] {
        assert_eq!(knowledge.releases(project).unwrap().did_you_mean(typed).as_deref(), meant, "{typed}");
    }
}

#[test]
fn tells_known_lacking_and_unsure_apart() {
    let engine = built_in::engine();
    let knowledge = engine.knowledge();
    for (table, version, region, lacks) in [
        ("aws-sdk-go", "1.44.184", "ap-southeast-4", Some(true)),
        ("aws-sdk-go", "1.44.185", "ap-southeast-4", Some(false)),
        ("aws-sdk-go", "1.55.8", "ap-southeast-5", Some(true)),
        ("aws-sdk-go-v2", "1.36.3", "ap-east-2", Some(true)),
        ("aws-sdk-go-v2", "1.36.4", "ap-east-2", None),
        ("aws-sdk-go-v2", "1.16.0", "us-east-1", None),
        ("botocore", "1.35.3", "ap-southeast-5", Some(true)),
        ("eksctl", "9.0.0", "xx-west-1", None),
    ] {
        assert_eq!(
            knowledge.region_table(table).unwrap().lacks(&version.parse().unwrap(), region),
            lacks,
            "{table} {version}"
        );
    }
}

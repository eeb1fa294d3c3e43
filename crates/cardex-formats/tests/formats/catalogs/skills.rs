//! Reading, packing and comparing skills.

use cardex_formats::ArtifactType::{self, AgentSkill};
use cardex_formats::skill::{self, Skill};
use cardex_formats::{Bump, Document, Unreadable};
use cardex_testkit::skills::{archive, skill};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::agents::support::{analyze, check_verdict};

fn with(path: &str, content: &str) -> Vec<u8> {
    archive(&[("SKILL.md", &skill("pdf", "Read it.")), (path, content)])
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Skill::read(bytes.as_ref()).unwrap_err().to_string()
}

#[test]
fn every_form_of_one_skill_packs_to_the_same_bytes() {
    let (main, plain) = (skill("pdf", "Read it."), Skill::read(&with("scripts/a.py", "pass")).unwrap());
    assert!(plain.repacked().is_none(), "clients can use it as it is");
    for form in [
        archive(&[("pdf/scripts/a.py", "pass"), ("pdf/SKILL.md", &main), ("__MACOSX/pdf/._SKILL.md", "")]),
        archive(&[("./SKILL.md", &main), ("scripts\\a.py", "pass")]),
        archive(&[("SKILL.md", &main), ("scripts/a.py", "pass"), (".git/config", "")]),
    ] {
        assert_eq!(Skill::read(&form).unwrap().repacked(), Some(skill::pack(&plain.files)));
    }
    assert!(Skill::read(&skill::pack(&plain.files)).unwrap().repacked().is_none());
}

#[test]
fn a_mark_crlf_and_extra_keys_are_read() {
    let text = "\u{feff}---\r\nname: pdf\r\ndescription: Reads PDF\r\nversion: 1.10\r\n---\r\nRead it.\r\n";
    assert_eq!(ArtifactType::detect(&Document::new(text.as_bytes(), "text/plain")), Some(AgentSkill));
    let analysis = analyze(AgentSkill, text);
    assert_eq!(analysis.description.text.as_deref(), Some("Reads PDF"));
    assert_eq!(analysis.description.version.as_deref(), Some("1.10"));
    assert_eq!(analysis.problems.iter().map(|problem| problem.position.unwrap().line).collect::<Vec<_>>(), [1, 4]);
}

#[test]
fn invalid_yaml_is_refused_with_the_line_and_the_cure() {
    let message = refusal("---\nname: pdf\ndescription: Use when: asked\n---\n");
    assert!(message.contains("line 3") && message.contains("put the value of 'description' in quotes"), "{message}");
    assert!(refusal("---\nname: pdf\n---\n").contains("needs 'description'"));
    assert!(refusal("# PDF").contains("between two '---' lines"));
}

#[test]
fn what_could_harm_whoever_unpacks_it_is_refused() {
    for path in ["../a", "a/../../b", "/etc/a", "..\\a", "C:/a", "a/.. /b"] {
        assert!(refusal(with(path, "")).contains("could lead out"), "{path}");
    }
    assert!(refusal(with("a", "->/etc")).contains("is a link"));
    assert!(refusal(with("skill.MD", "")).contains("clashes"));
    assert!(refusal(with("SKILL.md/a", "")).contains("clashes"));
    assert!(refusal(archive(&[("a/SKILL.md", ""), ("b/SKILL.md", "")])).contains("no SKILL.md at its root"));
    assert!(matches!(Skill::read(&with("bomb", &"0".repeat(3 << 20))), Err(Unreadable::Limit(_))));
    let names: Vec<_> = (0..=skill::MAX_FILES).map(|number| number.to_string()).collect();
    let files = names.into_iter().map(|path| skill::File { path, bytes: Vec::new(), executable: false });
    assert!(refusal(skill::pack(&files.collect::<Vec<_>>())).contains("the limit is 1000"));
}

#[test]
fn a_new_name_or_a_new_permission_breaks() {
    let allowing = |tools: &str| format!("---\nname: pdf\ndescription: x\nallowed-tools: {tools}\n---\n").into_bytes();
    let compare = |older: &[u8], newer: &[u8]| {
        AgentSkill.compare(&Document::new(older, ""), &Document::new(newer, "")).unwrap().unwrap()
    };
    check_verdict(&compare(&allowing("Bash(git add)"), &allowing("Bash(git push)")), Bump::Major, &["SKILL.md"]);
    check_verdict(&compare(&allowing("Read, Grep"), &allowing("Read")), Bump::Patch, &[]);
    check_verdict(&compare(&with("a", ""), skill("docx", "Read it.").as_bytes()), Bump::Major, &["SKILL.md"]);
    check_verdict(&compare(skill("pdf", "Read it.").as_bytes(), &with("a", "")), Bump::Minor, &[]);
    check_verdict(&compare(&with("a", "1"), &with("a", "2")), Bump::Patch, &[]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_archive_is_refused_or_reads_back_the_same(place: prop::sample::Index, byte: u8) {
        let mut bytes = with("scripts/a.py", "pass");
        *place.get_mut(&mut bytes) = byte;
        if let Ok(read) = Skill::read(&bytes) {
            prop_assert_eq!(Skill::read(&skill::pack(&read.files)).unwrap().files, read.files);
        }
    }
}

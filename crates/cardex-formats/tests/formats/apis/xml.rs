//! Plain XML.

use cardex_formats::ArtifactType::Xml;
use cardex_formats::{Document, Unreadable};

use super::{analyze, document};

fn canonical(text: &str) -> String {
    String::from_utf8(analyze(Xml, text).canonical.unwrap()).unwrap()
}

#[test]
fn layout_is_not_in_the_canonical_form() {
    let loose = "<?xml version='1.0'?>\n<!-- hi -->\n<p:a z='1' xmlns:p='urn:p' b='&#65;'>\n  <c xmlns:p='urn:p'/>\n  <d><![CDATA[<]]></d>\n</p:a>";
    assert_eq!(canonical(loose), r#"<p:a b="A" z="1" xmlns:p="urn:p"><c></c><d>&lt;</d></p:a>"#);
}

#[test]
fn white_space_that_is_content_stays() {
    for text in ["<a> </a>", "<a>x<b></b> <b></b></a>", r#"<a xml:space="preserve"> <b></b></a>"#] {
        assert_eq!(canonical(text), text);
    }
}

#[test]
fn a_syntax_error_has_a_position() {
    let Err(Unreadable::Syntax(problem)) = Xml.analyze(&document("<a>\n  <b></a>")) else { panic!("accepted") };
    assert_eq!(problem.position.unwrap().line, 2);
}

#[test]
fn the_declared_encoding_is_used_for_what_is_not_utf8() {
    let latin = Document::new(b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>", "");
    assert_eq!(Xml.analyze(&latin).unwrap().canonical.unwrap(), "<a>é</a>".as_bytes());
}

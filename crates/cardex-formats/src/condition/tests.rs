use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn holds(source: &str) -> Result<bool, String> {
    let variables = json!({"a": {"name": "Ops", "n": 2, "half": 0.5, "tags": ["x", "y"], "none": null}});
    Condition::compile(source).unwrap_or_else(|problem| panic!("{source}: {problem:?}")).holds(&variables)
}

#[test]
fn a_condition_reads_json() {
    for source in [
        "a.name.lowerAscii() == 'ops' && a.n > 1.5 && a.half < 1 && a.none == null",
        "'x' in a.tags && a.tags.exists(tag, tag.startsWith('y')) && !has(a.other)",
        "a['name'].matches('^O') && type(a.n) == int",
        "a.other == 1 || true",
        "a.tags[a.n - 1] == 'y' ? -a.n % 2 == 0 : false",
    ] {
        assert_eq!(holds(source), Ok(true), "{source}");
    }
    assert_eq!(holds("size(a.tags) == 3"), Ok(false));
}

#[test]
fn a_failure_names_its_cause_and_no_value() {
    for (source, cause) in [("a.other", "no field 'other'"), ("a.n", "type int"), ("int(a.name) > 1", "int")] {
        let error = holds(source).unwrap_err();
        assert!(error.contains(cause) && !error.contains("Ops"), "{error}");
    }
}

#[test]
fn mentions_leave_out_the_names_of_macros() {
    let condition = Condition::compile("a.b['c'][i] == 'é' &&\n has(d.e) && f.all(x, x.y)").unwrap();
    let paths: Vec<_> = condition.mentions().iter().map(|mention| mention.path.join(".")).collect();
    assert_eq!(paths, ["a.b.c", "i", "d.e", "f"]);
    assert_eq!(condition.mentions()[3].position, crate::Position { line: 2, column: 14 });
}

#[test]
fn a_fault_has_a_position() {
    for (source, line) in [("a ==\n== b", 2), ("a.begins('x')", 1), ("true &&\n\na.matches('(')", 3)] {
        assert_eq!(Condition::compile(source).unwrap_err().position.unwrap().line, line, "{source}");
    }
}

#[test]
fn limits_refuse_what_would_not_end() {
    let doubling = format!("size(['ab']{}) > 0", ".map(x, x + x + x + x)".repeat(16));
    let nested = ["(", "[", "!(", "{1:", "f(", "a?b:", "1+", "a.", "a[0]"].map(|opening| opening.repeat(800) + "a");
    for source in nested.into_iter().chain([doubling, "a".repeat(5000), " ".into()]) {
        assert!(Condition::compile(&source).is_err(), "{source:.20}");
    }
    let rounds = format!("{}true{}", "[1,2,3,4,5,6,7,8,9].all(x, ".repeat(9), ")".repeat(9));
    assert!(holds(&rounds).unwrap_err().contains("it takes"));
}

#[test]
fn a_condition_of_any_depth_needs_under_half_of_a_threads_stack() {
    let sums = (1..30).map(|depth| format!("{}1 > 0", "1 + ".repeat(depth)));
    let macros = (1..12).map(|depth| format!("{}true{}", "[1].all(x, ".repeat(depth), ")".repeat(depth)));
    let calls = (1..14).map(|depth| format!("{}1{} == 1", "int(".repeat(depth), ")".repeat(depth)));
    let evaluate = move || sums.chain(macros).chain(calls).all(|source| holds(&source) == Ok(true));
    assert!(std::thread::Builder::new().stack_size(1 << 20).spawn(evaluate).unwrap().join().unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_a_condition_or_a_problem(source in r#"(a|\.n|\.tags|[()\[\]{}?:,'"\\+!é1-]| in |==|\.map\(x,){1,12}"#) {
        match Condition::compile(&source) {
            Ok(_) => prop_assert_ne!(holds(&source), Err("it cannot be evaluated".into())),
            Err(problem) => prop_assert!(problem.position.is_some(), "{problem:?}"),
        }
    }
}

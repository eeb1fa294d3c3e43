//! Joins the UI's modules and styles into one script, since each further request holds a page up by milliseconds.
//!
//! It goes by lines, and knows only the forms of `import` and `export` that `conformance/ui/eslint.config.js` allows.

use serde_json::json;

use super::assets;

/// A module runs when it is first imported.
const START: &str = r#"const modules = {};
const exported = {};
const importModule = (path) => (exported[path] ??= modules[path]());
function start(styles) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  document.adoptedStyleSheets = [sheet];
  importModule("./app.js");
}
"#;

pub(super) fn joined() -> String {
    let modules: String = assets::paths().filter(|path| path.ends_with(".js")).map(|path| module(&path)).collect();
    format!("{START}{modules}start({});\n", json!(styles()))
}

/// The sheets that `style.css` imports, in its order.
fn styles() -> String {
    let list = assets::text("style.css");
    list.lines().filter_map(|line| line.strip_prefix("@import \"./")?.strip_suffix("\";")).map(assets::text).collect()
}

/// A function that runs the module and returns its exports.
fn module(path: &str) -> String {
    let (source, mut exports) = (assets::text(path), Vec::new());
    let rewrite = |line: &str| {
        if let Some(declaration) = line.strip_prefix("export default ") {
            exports.push(format!("default: {}", name_in(declaration)));
            declaration.into()
        } else if let Some(declaration) = line.strip_prefix("export ") {
            exports.push(name_in(declaration).into());
            declaration.into()
        } else if let Some((names, import)) = imported(line) {
            format!("{} = importModule(\"./{}\");", names.replace("import {", "const {"), resolved(path, import))
        } else if line == "import {" {
            "const {".into()
        } else {
            line.replace("await import(", "importModule(")
        }
    };
    let body = source.lines().map(rewrite).collect::<Vec<_>>().join("\n");
    format!("modules[\"./{path}\"] = function () {{\n{body}\nreturn {{ {} }};\n}};\n", exports.join(", "))
}

/// The name that a function, a constant or a class is declared with.
fn name_in(declaration: &str) -> &str {
    declaration.trim_start_matches("async ").split([' ', '(']).nth(1).unwrap_or_default()
}

/// What stands before and after `from` in the last line of an import. Those in the text of snippets name packages.
fn imported(line: &str) -> Option<(&str, &str)> {
    line.strip_suffix("\";")?.rsplit_once(" from \"").filter(|(_, import)| import.starts_with('.'))
}

fn resolved(importer: &str, import: &str) -> String {
    let mut segments: Vec<_> = importer.split('/').collect();
    segments.pop();
    for segment in import.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

//! Compares what a client must present: the requirements of operations, and the schemes that they name.

use std::collections::HashSet;

use serde_json::Value;

use super::Judge;
use crate::Unreadable;
use crate::api::items;
use crate::manifest::lenient::Lenient;
use crate::openapi::security_schemes;
use crate::syntax::escape;

/// Each scheme of one requirement, alone and with each of its scopes.
type Credentials<'a> = HashSet<(&'a str, Option<&'a str>)>;

impl<'a> Judge<'a> {
    pub(super) fn security(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Result<(), Unreadable> {
        let before = alternatives(self.old.inherited(old, "security"));
        let after = alternatives(self.new.inherited(new, "security"));
        let size = |alternatives: &[Credentials]| alternatives.iter().map(|each| 1 + each.len()).sum::<usize>();
        self.budget.spend(size(&before) + size(&after))?;
        self.used_schemes.extend(before.iter().flatten().map(|(scheme, _)| scheme));
        if before == after {
            return Ok(());
        }
        self.budget.spend(before.len().saturating_mul(size(&after)))?;
        let path = format!("{path}/security");
        match before.iter().find(|held| !after.iter().any(|needed| needed.is_subset(held))) {
            Some(held) if held.is_empty() => self.out.broke(path, "the operation now needs credentials"),
            Some(held) => {
                let mut schemes: Vec<_> = held.iter().filter(|(_, scope)| scope.is_none()).map(|held| held.0).collect();
                schemes.sort_unstable();
                self.out
                    .broke(path, format!("'{}' with its former scopes is no longer enough", schemes.join("' and '")));
            }
            None => self.out.added(path, "the security requirements changed, and all former credentials still do"),
        }
        Ok(())
    }

    /// Judges the schemes that some operation used. The removal of one shows in the requirements.
    pub(super) fn security_schemes(&mut self) {
        let section =
            if self.old.root.get("swagger").is_some() { "securityDefinitions" } else { "components/securitySchemes" };
        for (name, old) in security_schemes(self.old.root).members() {
            let Some(new) = security_schemes(self.new.root).get(name).filter(|_| self.used_schemes.contains(name))
            else {
                continue;
            };
            let path = format!("/{section}/{}", escape(name));
            let Some((old, new)) = self.follow(old, new, &path) else { continue };
            let kept = terms(new);
            if let Some((lost, _)) = terms(old).into_iter().find(|term| !kept.contains(term)) {
                self.out.broke(path, format!("the scheme's {lost} changed or was removed"));
            }
        }
    }
}

/// No requirement at all is one that asks for nothing.
fn alternatives(security: &Value) -> Vec<Credentials<'_>> {
    let credentials = |requirement| {
        let with_scopes =
            |(scheme, scopes)| items(scopes).iter().map(Value::as_str).chain([None]).map(move |scope| (scheme, scope));
        Value::members(requirement).flat_map(with_scopes).collect()
    };
    match items(security) {
        [] => vec![Credentials::new()],
        requirements => requirements.iter().map(credentials).collect(),
    }
}

/// What a client relies on in a scheme, in the terms of 3.0.
fn terms(scheme: &Value) -> Vec<(String, String)> {
    if scheme["type"] == "basic" {
        return vec![("type".into(), "http".into()), ("scheme".into(), "basic".into())];
    }
    let mut terms = Vec::new();
    for name in ["type", "scheme", "in", "name", "openIdConnectUrl"] {
        let Some(value) = scheme[name].as_str() else { continue };
        let ignores_case = name == "scheme" || (name == "name" && scheme["in"] == "header");
        terms.push((name.into(), if ignores_case { value.to_lowercase() } else { value.into() }));
    }
    let only_flow = scheme["flow"].as_str().map(|flow| match flow {
        "application" => ("clientCredentials", scheme),
        "accessCode" => ("authorizationCode", scheme),
        _ => (flow, scheme),
    });
    let flows = ["implicit", "password", "clientCredentials", "authorizationCode", "deviceAuthorization"];
    for (flow, settings) in flows.into_iter().map(|flow| (flow, &scheme["flows"][flow])).chain(only_flow) {
        for name in ["authorizationUrl", "tokenUrl", "refreshUrl", "deviceAuthorizationUrl"] {
            terms.extend(settings[name].as_str().map(|url| (format!("{flow} {name}"), url.into())));
        }
    }
    terms
}

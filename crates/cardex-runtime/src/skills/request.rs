//! A request that may still lack something, and running it.

use cardex_catalog::{Action, Caller, Catalog, Error, ErrorKind, Reader, Resource, Result, View};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::answers::Deleted;
use super::arguments::Delete;
use super::prompts::{self, Filling};
use super::{Answer, Operation, Skill, checks, entries, search};

/// It can be stored between the turns of a conversation, and holds no rights of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub(super) skill: Option<Skill>,
    pub(super) operation: Option<Operation>,
    pub(super) arguments: Map<String, Value>,
    /// A delete whose verb or entry came in words, and which waits for a yes.
    pub(super) unconfirmed: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Done(Answer),
    /// Nothing was done.
    Missing(Missing),
}

/// What a request lacks. Store it, ask the question, and hand the reply to [`Missing::supply`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    /// The arguments to give: such as `entry`, `content` or `variables.topic`, or else `operation` or `confirm`.
    pub fields: Vec<String>,
    pub question: String,
    pub(super) request: Request,
}

impl Request {
    /// A null argument counts as absent.
    pub fn new(operation: Operation, mut arguments: Map<String, Value>) -> Self {
        arguments.retain(|_, value| !value.is_null());
        Self { operation: Some(operation), arguments, ..Self::default() }
    }

    /// `None` until the request says what is wanted.
    pub fn operation(&self) -> Option<Operation> {
        self.operation
    }

    /// Whether running it as it stands can change nothing.
    pub fn only_reads(&self) -> bool {
        self.operation.is_none_or(Operation::only_reads) || self.arguments.get("dryRun") == Some(&Value::Bool(true))
    }

    /// A caller who has to sign in first is refused with [`ErrorKind::Unauthenticated`]; the request can then be run again.
    pub async fn run(&self, catalog: &Catalog, caller: &Caller) -> Result<Outcome> {
        let view = catalog.view();
        match self.run_in(catalog, &view, caller).await {
            // Another replica may have just written it.
            Err(error) if matches!(error.kind, ErrorKind::NotFound(_)) => match catalog.fresh_view().await {
                Ok(fresh) if fresh.revision() != view.revision() => self.run_in(catalog, &fresh, caller).await,
                _ => Err(error),
            },
            outcome => outcome,
        }
    }

    async fn run_in(&self, catalog: &Catalog, view: &View, caller: &Caller) -> Result<Outcome> {
        let reader = view.reader(caller);
        let Some(operation) = self.operation else {
            let question = format!("What is to be done? The operations are {}.", Operation::names());
            return Ok(self.lacks(vec!["operation".into()], question));
        };
        if let Some((field, question)) = self.gap(operation) {
            // Nobody is asked for a document only to be told to sign in.
            let access = reader.require(Action::Write, Resource::Registry);
            return match access {
                Err(error) if !self.only_reads() && error.kind == ErrorKind::Unauthenticated => Err(error),
                _ => Ok(self.lacks(vec![field.into()], question.into())),
            };
        }
        Ok(Outcome::Done(match operation {
            Operation::Search => {
                Answer::Found(search(catalog, reader, &self.typed()?, |found| Ok(found.into())).await?)
            }
            Operation::Get => Answer::Entry(entries::get(catalog, reader, self.typed()?).await?),
            Operation::Versions => Answer::History(entries::versions(reader, self.typed()?)?),
            Operation::Validate => Answer::Validated(checks::validate(catalog, reader, self.typed()?).await?),
            Operation::Compare => Answer::Compared(checks::compare(catalog, reader, self.typed()?).await?),
            Operation::Render => match prompts::render(catalog, reader, self.typed()?).await? {
                Filling::Done(rendered) => Answer::Rendered(rendered),
                Filling::Lacks(names) => return Ok(self.lacks_variables(&names)),
            },
            Operation::Publish => Answer::Published(entries::publish(catalog, caller, self.typed()?).await?),
            Operation::Delete if self.unconfirmed => return self.confirmation(reader),
            Operation::Delete => {
                Answer::Deleted(Deleted::by(catalog, caller, self.typed::<Delete>()?.target()?).await?)
            }
        }))
    }

    /// The first argument that is needed and absent, with the question that asks for it.
    fn gap(&self, operation: Operation) -> Option<(&'static str, &'static str)> {
        let needs: &[(&[&str], &str)] = match operation {
            Operation::Search => &[],
            Operation::Get | Operation::Versions | Operation::Delete => {
                &[(&["entry"], "Which entry? Name it as GROUP/ID.")]
            }
            Operation::Render => &[(&["entry"], "Which prompt template? Name it as GROUP/ID.")],
            Operation::Validate => {
                &[(&["content"], "Which document is to be validated? Send it as a file or in a code fence.")]
            }
            Operation::Publish => {
                &[(&["content"], "Which document is to be published? Send it as a file or in a code fence.")]
            }
            Operation::Compare => &[
                (&["entry", "olderContent"], "Which is the older version? Name it as GROUP/ID[@VERSION], or send it."),
                (&["content", "newerEntry"], "Which is the newer version? Send it, or name it as GROUP/ID@VERSION."),
            ],
        };
        let lacking = needs.iter().find(|(fields, _)| !fields.iter().any(|field| self.has(field)));
        lacking.map(|(fields, question)| (fields[0], *question))
    }

    fn confirmation(&self, reader: Reader) -> Result<Outcome> {
        let (group, id) = self.typed::<Delete>()?.target()?;
        let scope = &reader.artifact(&group, &id)?.scope;
        reader.require(Action::Write, Resource::Artifact(scope))?;
        Ok(self.lacks(vec!["confirm".into()], format!("Delete {}? Answer yes or no.", scope.name())))
    }

    fn lacks_variables(&self, names: &[String]) -> Outcome {
        let fields = names.iter().map(|name| format!("variables.{name}")).collect();
        self.lacks(fields, format!("The template needs a value for: {}.", names.join(", ")))
    }

    fn lacks(&self, fields: Vec<String>, question: String) -> Outcome {
        Outcome::Missing(Missing { fields, question, request: self.clone() })
    }

    pub(super) fn has(&self, argument: &str) -> bool {
        self.arguments.contains_key(argument)
    }

    fn typed<T: DeserializeOwned>(&self) -> Result<T> {
        serde_path_to_error::deserialize(&self.arguments)
            .map_err(|error| Error::bad_request(format!("the arguments are not valid: {:.500}", error.to_string())))
    }
}

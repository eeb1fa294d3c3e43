//! A web server on loopback whose pages a test sets, changes and takes away.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::Request;

type Page = Arc<dyn Fn(Request) + Send + Sync>;

#[derive(Clone)]
pub struct Site {
    pub url: String,
    pages: Arc<Mutex<HashMap<String, Page>>>,
    visits: Arc<Mutex<Vec<Visit>>>,
}

#[derive(Clone, Debug)]
pub struct Visit {
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
}

impl Site {
    pub fn start() -> Self {
        Self::on("127.0.0.1")
    }

    /// On another loopback address.
    pub fn on(address: &str) -> Self {
        let listener = TcpListener::bind((address, 0)).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self { url, pages: Arc::default(), visits: Arc::default() };
        let server = site.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || Request::read(stream).map(|request| server.answer(request)));
            }
        });
        site
    }

    /// It takes the requests for a path, with any query.
    pub fn handle(&self, path: &str, page: impl Fn(Request) + Send + Sync + 'static) {
        self.pages.lock().unwrap().insert(path.into(), Arc::new(page));
    }

    /// Serves a document with an ETag. The addresses in sample documents become this site's.
    pub fn serve(&self, path: &str, document: &Value) {
        let (text, mut hasher) = (self.own(document).to_string(), DefaultHasher::new());
        text.hash(&mut hasher);
        let tag = format!("\"{}\"", hasher.finish());
        self.handle(path, move |request| match request.headers.get("if-none-match") == Some(&tag) {
            true => request.answer("304 Not Modified"),
            false => request.reply(&format!("200 OK\r\nETag: {tag}"), &text),
        });
    }

    /// `head` is a status such as `200 OK`, with any header lines after it.
    pub fn reply(&self, path: &str, head: &str, body: &str) {
        let (head, body) = (head.to_owned(), body.to_owned());
        self.handle(path, move |request| request.reply(&head, &body));
    }

    pub fn remove(&self, path: &str) {
        self.pages.lock().unwrap().remove(path);
    }

    /// A sample document, pointed at this site.
    pub fn own(&self, document: &Value) -> Value {
        let text = document.to_string().replace("https://agent.example", &self.url);
        serde_json::from_str(&text.replace("https://server.example", &self.url)).unwrap()
    }

    pub fn visits(&self) -> Vec<Visit> {
        self.visits.lock().unwrap().clone()
    }

    fn answer(&self, request: Request) {
        self.visits.lock().unwrap().push(Visit { path: request.path.clone(), headers: request.headers.clone() });
        let page = self.pages.lock().unwrap().get(request.path.split('?').next().unwrap_or_default()).cloned();
        match page {
            Some(page) => page(request),
            None => request.answer("404 Not Found"),
        }
    }
}

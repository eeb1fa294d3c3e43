//! Cuts a body into messages as its bytes arrive, holding no more than one of them.

use axum::body::Body;
use bytes::{Buf, Bytes, BytesMut};
use http_body_util::BodyExt;

use super::grpc;
use crate::{Error, ErrorKind, MESSAGE_LIMIT, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    /// The body is one message.
    Whole,
    ServerSentEvents,
    /// Likewise, but for a relay: an event need have no data, and its other fields are kept.
    EventBlocks,
    Grpc,
}

pub(crate) struct Frame {
    pub bytes: Bytes,
    /// It came as `event: error`.
    pub is_error: bool,
}

pub(crate) struct Frames {
    /// `None` once it has ended.
    body: Option<Body>,
    framing: Framing,
    buffer: BytesMut,
    /// How much of the buffer is known to hold no end of a line.
    scanned: usize,
    /// A line ended with CR, so an LF that follows belongs to it.
    after_return: bool,
    data: Vec<u8>,
    is_error: bool,
    fields: Vec<u8>,
}

/// One server-sent event with all that a client may need of it.
#[derive(Default)]
pub struct EventBlock {
    /// Its lines other than data, such as its id. A comment has lost its text.
    pub fields: Vec<u8>,
    pub data: Bytes,
}

pub struct EventBlocks(Frames);

impl EventBlock {
    pub fn to_bytes(&self) -> Bytes {
        let lines = self.data.strip_suffix(b"\n").unwrap_or(&self.data).split(|byte| *byte == b'\n');
        let lines =
            lines.filter(|_| !self.data.is_empty()).flat_map(|line| [b"data: ", line.trim_ascii_start(), b"\n"]);
        Vec::from_iter([&self.fields[..]].into_iter().chain(lines).chain([&b"\n"[..]])).concat().into()
    }
}

impl EventBlocks {
    pub fn new(body: Body) -> Self {
        Self(Frames::new(body, Framing::EventBlocks))
    }

    /// `None` at the end. It is not to be called again after an error.
    pub async fn next(&mut self) -> Result<Option<EventBlock>> {
        Ok(self
            .0
            .next()
            .await?
            .map(|frame| EventBlock { fields: std::mem::take(&mut self.0.fields), data: frame.bytes }))
    }
}

/// A body of up to the size of a message.
pub async fn whole_body(body: Body) -> Result<Bytes> {
    Ok(Frames::new(body, Framing::Whole).next().await?.map(|frame| frame.bytes).unwrap_or_default())
}

/// The data of each event in a body, for other protocols that are framed this way.
pub fn server_sent_events(body: Body) -> impl futures_util::Stream<Item = Result<Bytes>> + Send {
    futures_util::stream::try_unfold(Frames::new(body, Framing::ServerSentEvents), |mut frames| async move {
        Ok(frames.next().await?.map(|frame| (frame.bytes, frames)))
    })
}

impl Frames {
    pub fn new(body: Body, framing: Framing) -> Self {
        let (buffer, data, fields) = Default::default();
        Self { body: Some(body), framing, buffer, scanned: 0, after_return: false, data, is_error: false, fields }
    }

    /// `None` at the end. It is not to be called again after an error.
    pub async fn next(&mut self) -> Result<Option<Frame>> {
        loop {
            if let Some(frame) = self.cut() {
                return Ok(Some(frame));
            }
            if self.buffer.len() + self.data.len() + self.fields.len() > MESSAGE_LIMIT {
                return Err(Error::bad_reply(format_args!(
                    "a message is over the limit of {} MiB",
                    MESSAGE_LIMIT >> 20
                )));
            }
            let Some(body) = &mut self.body else { return Ok(None) };
            let broken = || Error::new(ErrorKind::Disconnected, "the reply broke off");
            match body.frame().await.transpose().map_err(|_| broken())?.map(|frame| frame.into_data()) {
                Some(Ok(bytes)) => self.buffer.extend_from_slice(&bytes),
                Some(Err(frame)) if self.framing == Framing::Grpc => {
                    self.body = None;
                    frame.trailers_ref().and_then(grpc::read_status).ok_or_else(broken)??;
                }
                Some(Err(_)) => {}
                None if self.framing == Framing::Grpc => return Err(broken()),
                None if self.framing == Framing::Whole => {
                    self.body = None;
                    return Ok(Some(Frame { bytes: self.buffer.split().freeze(), is_error: false }));
                }
                None => {
                    // Some servers leave out the blank line after their last event.
                    self.body = None;
                    self.buffer.extend_from_slice(b"\n\n");
                }
            }
        }
    }

    fn cut(&mut self) -> Option<Frame> {
        match self.framing {
            Framing::Whole => None,
            Framing::ServerSentEvents | Framing::EventBlocks => self.cut_event(),
            Framing::Grpc => {
                let length = grpc::length(&self.buffer).filter(|length| *length <= self.buffer.len())?;
                Some(Frame { bytes: self.buffer.split_to(length).freeze(), is_error: false })
            }
        }
    }

    fn cut_event(&mut self) -> Option<Frame> {
        loop {
            let line = self.cut_line()?;
            if let Some(data) = line.strip_prefix(b"data:") {
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            } else if self.framing == Framing::EventBlocks && !line.is_empty() {
                let is_known = [&b"id:"[..], b"event:", b"retry:"].iter().any(|name| line.starts_with(name));
                self.fields.extend_from_slice(if is_known { &line } else { b":" });
                self.fields.push(b'\n');
            } else if let Some(name) = line.strip_prefix(b"event:") {
                self.is_error = name.trim_ascii() == b"error";
            } else if line.is_empty() {
                let (data, is_error) = (std::mem::take(&mut self.data), std::mem::take(&mut self.is_error));
                if !data.trim_ascii().is_empty() || !self.fields.is_empty() {
                    return Some(Frame { bytes: data.into(), is_error });
                }
            }
        }
    }

    fn cut_line(&mut self) -> Option<BytesMut> {
        if !self.buffer.is_empty() && std::mem::take(&mut self.after_return) && self.buffer[0] == b'\n' {
            self.buffer.advance(1);
        }
        let Some(end) = memchr::memchr2(b'\r', b'\n', &self.buffer[self.scanned..]) else {
            self.scanned = self.buffer.len();
            return None;
        };
        let line = self.buffer.split_to(std::mem::take(&mut self.scanned) + end);
        self.after_return = self.buffer.get_u8() == b'\r';
        Some(line)
    }
}

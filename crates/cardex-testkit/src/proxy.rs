//! A TCP proxy on loopback that a test can cut, silence, or stop at a chosen statement.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

/// Clones control one proxy, which runs until the process ends.
#[derive(Clone)]
pub struct Proxy {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

/// What becomes of the bytes that spring a trap.
pub enum Fate {
    Delivered,
    /// The connection is cut before they arrive.
    Lost,
    /// They arrive, and the connection is cut before the answer does.
    Unanswered,
    /// All but their end arrives, and the connection stays open.
    Stalled,
}

#[derive(Default)]
struct State {
    refusing: bool,
    silent: bool,
    sockets: Vec<TcpStream>,
    trap: Option<Trap>,
}

struct Trap {
    texts: &'static [&'static str],
    spring: Box<dyn FnOnce() -> Fate + Send>,
}

impl Proxy {
    pub fn to(target_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let accepting = proxy.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten().filter(|_| !accepting.state().refusing) {
                accepting.connect(client, TcpStream::connect(("127.0.0.1", target_port)).unwrap());
            }
        });
        proxy
    }

    /// Ends every connection, and takes no new one.
    pub fn cut(&self) {
        self.refuse();
        self.state().sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    /// Takes no new connection.
    pub fn refuse(&self) {
        self.state().refusing = true;
    }

    /// Drops all bytes and closes nothing, as a broken network does.
    pub fn silence(&self) {
        self.state().silent = true;
    }

    pub fn restore(&self) {
        let mut state = self.state();
        (state.refusing, state.silent) = (false, false);
    }

    /// Calls `spring` once, when a client has sent these texts one after another, before the last is passed on.
    pub fn trap(&self, texts: &'static [&'static str], spring: impl FnOnce() -> Fate + Send + 'static) {
        self.state().trap = Some(Trap { texts, spring: Box::new(spring) });
    }

    pub fn is_sprung(&self) -> bool {
        self.state().trap.is_none()
    }

    fn connect(&self, client: TcpStream, server: TcpStream) {
        for (from, to) in [(&client, &server), (&server, &client)] {
            from.set_nodelay(true).unwrap();
            let (proxy, from, to) = (self.clone(), from.try_clone().unwrap(), to.try_clone().unwrap());
            std::thread::spawn(move || {
                // An error is one more way for a connection to end.
                drop(proxy.pump(&from, &to));
                drop(to.shutdown(Shutdown::Write));
            });
        }
        self.state().sockets.extend([client, server]);
    }

    fn pump(&self, mut from: &TcpStream, mut to: &TcpStream) -> std::io::Result<()> {
        let (mut buffer, mut matched, mut stalled) = (vec![0; 64 << 10], 0, false);
        while let length @ 1.. = from.read(&mut buffer)? {
            let bytes = &buffer[..length];
            if stalled || self.state().silent {
                continue;
            }
            match self.sprung_by(bytes, &mut matched).map_or(Fate::Delivered, |trap| (trap.spring)()) {
                Fate::Delivered => to.write_all(bytes)?,
                Fate::Lost => return from.shutdown(Shutdown::Both),
                Fate::Unanswered => return from.shutdown(Shutdown::Both).and_then(|()| to.write_all(bytes)),
                Fate::Stalled => {
                    stalled = true;
                    to.write_all(&bytes[..length - 32])?;
                }
            }
        }
        Ok(())
    }

    fn sprung_by(&self, bytes: &[u8], matched: &mut usize) -> Option<Trap> {
        let sprung = self.state().trap.take_if(|trap| {
            *matched += usize::from(String::from_utf8_lossy(bytes).contains(trap.texts[*matched]));
            *matched == trap.texts.len()
        });
        sprung.inspect(|_| *matched = 0)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

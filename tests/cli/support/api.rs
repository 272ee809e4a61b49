//! A loopback API that records what it is sent, byte for byte.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

pub struct Api {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Api {
    /// Serves `answer` until the tests end. An answer of `None` drops the connection.
    pub fn start(answer: impl Fn(&Seen) -> Option<Answer> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (record, answer) = (seen.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (record, answer) = (record.clone(), answer.clone());
                thread::spawn(move || {
                    let request = Seen::read(&stream)?;
                    record.lock().unwrap().push(request.clone());
                    answer(&request).map_or(Ok(()), |answer| answer.write(&stream))
                });
            }
        });
        Self { url, seen }
    }

    /// An API that answers everything with `body`.
    pub fn always(status: u16, body: Value) -> Self {
        Self::start(move |_| Some(Answer::json(status, &body)))
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// How many requests were not a `GET`.
    pub fn writes(&self) -> usize {
        self.seen().iter().filter(|request| request.method != "GET").count()
    }
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|l| !l.is_empty());
        let first = head.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut words = first.split(' ').map(str::to_owned);
        let header = |line: String| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_lowercase(), value.trim().to_owned()))
        };
        let mut seen = Self {
            method: words.next().unwrap_or_default(),
            target: words.next().unwrap_or_default(),
            headers: head.filter_map(header).collect(),
            body: Vec::new(),
        };
        seen.body = vec![0; seen.header("content-length").map_or(0, |n| n.parse().unwrap())];
        reader.read_exact(&mut seen.body)?;
        Ok(seen)
    }
}

#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Answer {
    pub fn new(status: u16, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into() }.with("content-type", media_type)
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    pub fn with(mut self, header: &str, value: &str) -> Self {
        self.headers += &format!("{header}: {value}\r\n");
        self
    }

    fn write(&self, mut stream: &TcpStream) -> io::Result<()> {
        let Self { status, headers, body } = self;
        let framing = format!("content-length: {}\r\nconnection: close\r\n", body.len());
        stream.write_all(format!("HTTP/1.1 {status} \r\n{headers}{framing}\r\n").as_bytes())?;
        stream.write_all(body)
    }
}

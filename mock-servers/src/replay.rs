//! A cluster larger than a real server fits here: copies of the objects that a real one gave, in its own protobuf.

use std::collections::HashMap;

use bytes::Bytes;
use prost::Message;
use serde_json::json;

use crate::{Reply, Server, kubeconfig};

const MAGIC: &[u8] = b"k8s\0";
const PAGE: usize = 500;

#[derive(Message)]
pub struct BinaryPage {
    #[prost(message, required, tag = "1")]
    pub metadata: ListMeta,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub items: Vec<Bytes>,
}

#[derive(Message)]
pub struct ListMeta {
    #[prost(string, tag = "3")]
    pub token: String,
}

#[derive(Message)]
struct Wrapper {
    #[prost(message, required, tag = "2")]
    page: BinaryPage,
}

impl BinaryPage {
    pub const MEDIA_TYPE: &str = "application/vnd.kubernetes.protobuf";

    pub fn read(body: Bytes) -> Self {
        Wrapper::decode(body.slice(MAGIC.len()..)).unwrap().page
    }
}

pub struct Replay(Server);

impl Replay {
    /// Serves up to ten copies of the items that have `mark` in them. Each copy ends the mark in its own digit.
    pub fn start(
        version: &'static str,
        lists: &[(&'static str, Vec<Bytes>)],
        mark: &str,
        copies: usize,
    ) -> Self {
        let pages = |items: &[Bytes]| {
            let marked =
                items.iter().map(|item| (item, ends_of(mark, item))).filter(|(_, ends)| !ends.is_empty());
            let marked: Vec<_> = marked.collect();
            let copied = (b'0'..=b'9').take(copies).flat_map(|digit| {
                marked.iter().map(move |(item, ends)| {
                    let mut item = item.to_vec();
                    ends.iter().for_each(|end| item[*end] = digit);
                    Bytes::from(item)
                })
            });
            let copied: Vec<_> = copied.collect();
            let page = |(number, items): (usize, &[Bytes])| {
                let token = if number * PAGE < copied.len() { number.to_string() } else { String::new() };
                let page = BinaryPage { metadata: ListMeta { token }, items: items.to_vec() };
                [MAGIC, &Wrapper { page }.encode_to_vec()].concat()
            };
            Vec::from_iter((1..).zip(copied.chunks(PAGE)).map(page))
        };
        let lists: HashMap<_, _> = lists.iter().map(|(path, items)| (*path, pages(items))).collect();
        Self(Server::start(move |request| match (request.path.as_str(), lists.get(request.path.as_str())) {
            (_, Some(pages)) => {
                let number: usize = request.query.get("continue").map_or(0, |token| token.parse().unwrap());
                Reply::new(200, pages[number].clone()).with("content-type", BinaryPage::MEDIA_TYPE)
            }
            ("/version", _) => Reply::json(200, &json!({"gitVersion": version})),
            ("/readyz", _) => Reply::new(200, "[+]ping ok\n[+]etcd ok\nreadyz check passed\n"),
            ("/apis", _) => Reply::json(200, &json!({"groups": []})),
            _ if request.query.contains_key("limit") => {
                Reply::json(200, &json!({"metadata": {}, "items": []}))
            }
            _ => Reply::new(404, ""),
        }))
    }

    pub fn kubeconfig(&self) -> String {
        kubeconfig(json!({"server": self.0.url("")}), json!({}))
    }
}

fn ends_of(mark: &str, item: &[u8]) -> Vec<usize> {
    let starts = item.windows(mark.len()).enumerate().filter(|(_, window)| *window == mark.as_bytes());
    starts.map(|(start, _)| start + mark.len() - 1).collect()
}

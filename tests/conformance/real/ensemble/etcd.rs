//! etcd, with its default timing.

use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Ports, Product, exchange};
use crate::Result;
use crate::system::tool;

pub struct Etcd;

fn url(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

impl Product for Etcd {
    fn command(&self, member: usize, ports: &[Ports], _folder: &Path) -> Result<Command> {
        let peers = ports.iter().enumerate().map(|(number, ports)| format!("m{number}={}", url(ports.peer)));
        let (client, peer) = (url(ports[member].client), url(ports[member].peer));
        let mut command = Command::new(tool("etcd-server")?);
        command.args(["--name", &format!("m{member}"), "--data-dir", "data"]);
        command.args(["--listen-client-urls", &client, "--advertise-client-urls", &client]);
        command.args(["--listen-peer-urls", &peer, "--initial-advertise-peer-urls", &peer]);
        command.args(["--initial-cluster", &peers.collect::<Vec<_>>().join(",")]);
        // A killed process loses nothing that it wrote, and a busy disk would add delays that no scenario sets.
        command.arg("--unsafe-no-fsync");
        Ok(command)
    }

    fn leads_after(&self, line: &str) -> Option<bool> {
        let (_, role) = line.split_once(" became ").filter(|_| line.contains(r#""logger":"raft""#))?;
        Some(role.starts_with("leader"))
    }

    /// A contender's key is `KEY/LEASE`, and the driver announces whose each lease is.
    fn owner(&self, port: u16, key: &str) -> Result<Option<String>> {
        let prefix = format!("{key}/");
        let range = json!({
            "key": BASE64_STANDARD.encode(&prefix),
            // The character after the slash.
            "range_end": BASE64_STANDARD.encode(format!("{key}0")),
            "sort_target": "CREATE",
            "sort_order": "ASCEND",
            "serializable": true,
        })
        .to_string();
        let request = format!("POST /v3/kv/range HTTP/1.0\r\nContent-Length: {}\r\n\r\n{range}", range.len());
        let response = exchange(port, &request)?;
        let (_, body) = response.split_once("\r\n\r\n").ok_or("it is not serving")?;
        let reply: Value = serde_json::from_str(body)?;
        reply.get("header").ok_or(body)?;
        let Some(first) = reply["kvs"][0]["key"].as_str() else { return Ok(None) };
        let first = String::from_utf8(BASE64_STANDARD.decode(first).map_err(|error| error.to_string())?)?;
        Ok(first.strip_prefix(&prefix).map(String::from))
    }
}

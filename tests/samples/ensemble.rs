//! One member of etcd or ZooKeeper, started as the scenarios' harness starts three.

#[path = "../conformance/real/ensemble/etcd.rs"]
mod etcd;
#[path = "../conformance/real/ensemble/zookeeper.rs"]
mod zookeeper;

use std::fs::File;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use leaseline::scenario::Recipe;
use serde_json::{Value, json};

use crate::Result;
use crate::system::{Process, eventually, free_port};

/// What those two files implement.
trait Product {
    fn command(&self, member: usize, ports: &[Ports], folder: &Path) -> Result<Command>;
    #[allow(dead_code)]
    fn leads_after(&self, line: &str) -> Option<bool>;
    fn owner(&self, port: u16, key: &str) -> Result<Option<String>>;
}

struct Ports {
    client: u16,
    peer: u16,
    election: u16,
}

fn exchange(port: u16, request: &str) -> Result<String> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    stream.write_all(request.as_bytes())?;
    let mut response = Vec::new();
    stream.read_to_end(&mut response)?;
    Ok(String::from_utf8_lossy(&response).into())
}

pub struct Member {
    pub port: u16,
    pub is_etcd: bool,
    _process: Process,
}

impl Member {
    pub fn start(recipe: Recipe, folder: &Path) -> Result<Member> {
        let is_etcd = recipe == Recipe::Etcd;
        let product: &dyn Product = if is_etcd { &etcd::Etcd } else { &zookeeper::ZooKeeper };
        let ports = [Ports { client: free_port(), peer: free_port(), election: free_port() }];
        let (port, log) = (ports[0].client, File::create(folder.join("server.log"))?);
        let mut command = product.command(0, &ports, folder)?;
        let process = Process(command.current_dir(folder).stderr(log.try_clone()?).stdout(log).spawn()?);
        // The log is read first, so that nothing is ever sent to a stranger who took the port.
        let listening = if is_etcd { "serving client traffic" } else { "Snapshot taken" };
        eventually("starting the member", || {
            let log = std::fs::read_to_string(folder.join("server.log"))?;
            if log.contains(listening) { product.owner(port, "any") } else { Err(log.into()) }
        })?;
        Ok(Member { port, is_etcd, _process: process })
    }

    pub fn is_locked(&self, key: &str) -> Result<bool> {
        if self.is_etcd {
            return Ok(etcd::Etcd.owner(self.port, key)?.is_some());
        }
        // The dump is in the server's own encoding, so only the key's end is compared.
        let end = key.trim_start_matches(|char: char| !char.is_ascii()).replace('%', "%25");
        Ok(exchange(self.port, "dump")?.contains(&format!("{end}/_c_")))
    }

    /// Asks etcd about the holder's lease.
    fn about_lease(&self, key: &str, verb: &str) -> Result<Value> {
        let lease = etcd::Etcd.owner(self.port, key)?.ok_or("nobody holds the key")?;
        let body = json!({ "ID": i64::from_str_radix(&lease, 16)? }).to_string();
        let request =
            format!("POST /v3/lease/{verb} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let response = exchange(self.port, &request)?;
        Ok(serde_json::from_str(response.split_once("\r\n\r\n").ok_or("it is not serving")?.1)?)
    }

    pub fn granted_seconds(&self, key: &str) -> Result<i64> {
        Ok(self.about_lease(key, "timetolive")?["grantedTTL"].as_str().ok_or("it has no TTL")?.parse()?)
    }

    pub fn revoke(&self, key: &str) -> Result<()> {
        self.about_lease(key, "revoke").map(drop)
    }
}

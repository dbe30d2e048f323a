//! How far the model of each client's library has been checked against the real one.

use super::Lang;
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::scenario::{Recipe, Scenario};

impl Lang {
    /// One line for each library and version in use. If there are several, each names its clients.
    pub fn fidelity(self, scenario: &Scenario, plan: &Plan) -> Vec<String> {
        let mut users: Vec<(String, Vec<String>)> = Vec::new();
        for (id, process) in plan.processes.iter_enumerated() {
            let client = scenario.clients[process.client].name.clone().unwrap_or_default();
            for library in plan.libraries_used_by(id).filter(|library| library.backend() != Backend::None) {
                let line = self.fidelity_of(library);
                match users.iter_mut().find(|(other, _)| *other == line) {
                    Some((_, clients)) if clients.last() == Some(&client) => {}
                    Some((_, clients)) => clients.push(client.clone()),
                    None => users.push((line, vec![client.clone()])),
                }
            }
        }
        let is_mixed = users.len() > 1;
        let labelled = |(line, clients): (String, Vec<String>)| {
            let clients = self.list(&clients);
            if is_mixed { say!(self, "{clients}: {line}", "{clients}：{line}") } else { line }
        };
        users.into_iter().map(labelled).collect()
    }

    fn fidelity_of(self, library: &Library) -> String {
        let name = match library.recipe {
            Recipe::ZooKeeper => "Curator",
            Recipe::K8sLease => "client-go",
            Recipe::DbAdvisory => "PostgreSQL",
            other => self.library_name(other),
        };
        let run = library.versions_run().join(say!(self, ", ", "、").as_str());
        match (library.is_checked_against_real(), library.version) {
            (true, None) if run.is_empty() => {
                say!(self, "✓ Checked on real Redis", "✓ 已在真实的 Redis 上验证")
            }
            (true, version) => {
                let version = version.map_or(run, |version| version.to_string());
                say!(self, "✓ Checked against real {name} {version}", "✓ 已用真实的 {name} {version} 验证")
            }
            (false, None) => say!(
                self,
                "{name} is modelled from its source, and was not run",
                "{name} 依据源码建模，未实测"
            ),
            (false, Some(version)) => say!(
                self,
                "{name} {version} is modelled from its source. These were run: {run}",
                "{name} {version} 依据源码建模。实测过的版本：{run}"
            ),
        }
    }
}

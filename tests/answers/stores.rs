//! A store that is not Redis is told of in its own words.

use leaseline::explore::Harm;
use leaseline::export::mermaid;
use leaseline::redis::Key;
use leaseline::text::Lang;

use super::open;

const FAULTS: [&str; 4] = [
    "kind = 'pause', on = 'A', at = '3s', for = '90s'",
    "kind = 'crash', on = 'A', at = '3s', power_loss = true",
    "kind = 'partition', on = 'A', at = '3s', for = '90s'",
    "kind = 'crash', on = 'r1', at = '3s', for = '2s'",
];

#[test]
fn no_story_borrows_the_words_of_redis() {
    for (recipe, fault) in ["etcd", "zookeeper", "k8s-lease", "db-advisory"]
        .into_iter()
        .flat_map(|it| FAULTS.map(|fault| (it, fault)))
    {
        let text = format!(
            "lock.recipe = '{recipe}'\nresource.idle_timeout = '20s'\nfault = [{{ {fault} }}]\n\
             client = [{{ name = 'A', work = '10s' }}, {{ name = 'B', start = '6s', work = '4s' }}]"
        );
        let (_, run) = open(&text);
        for lang in [Lang::En, Lang::Zh] {
            let summary = lang.summary(&run);
            let mut told = vec![summary.headline, summary.detail, mermaid::diagram(&run, lang)];
            for harm in Harm::all(&run, Key(0), 3) {
                told.push(lang.harm(&harm, &run));
                told.extend(harm.chain(&run, None).iter().map(|&(_, what)| lang.happening(what, &run.plan)));
            }
            for line in told.iter().flat_map(|text| text.lines()) {
                let borrowed =
                    ["Redis", "watchdog", "看门狗", "PTTL"].into_iter().find(|word| line.contains(word));
                assert_eq!(borrowed, None, "{line}\n{text}");
            }
        }
    }
}

#[test]
fn a_waiter_that_sleeps_on_a_free_lock_is_not_blamed_on_the_key() {
    let (_, run) = open(
        "lock = { recipe = 'redisson-fair', version = '3.27.2' }
         client = [{ name = 'A', work = '40s' }, { name = 'B', start = '1s', work = '5s' }]
         fault = [{ kind = 'crash', on = 'A', at = '35s' }]",
    );
    assert_eq!(Lang::En.summary(&run).headline, "A waiter is never woken");
}

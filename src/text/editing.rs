//! What the editor says while things are moved and changed.

use super::{Lang, Phrase};
use crate::explore::Mask;
use crate::scenario::Anchor;

phrases! {
    USE_SENTINEL = "Switch to Sentinel", "改用哨兵模式";
    USE_CLUSTER = "Switch to Cluster", "改用集群模式";
    USE_SINGLE = "Switch to a single node", "改用单节点";
    USE_REDLOCK = "Switch to Redlock", "改用 Redlock";
    USE_REDISSON = "Switch to Redisson", "改用 Redisson";
    USE_EVERYWHERE = "Use it for every client", "应用到所有客户端";
    USE_DEFAULT_LEASE = "Use its default lease", "使用它的默认租约";
    DROP_FAULTS = "Remove the faults that no longer fit", "移除不再适用的故障";
    AT_UNREPLICATED = "Written but not yet replicated.", "已写入，但尚未复制。";
    AT_EXPIRY = "Just as the key expires.", "恰在锁过期时。";
    AT_RENEWAL = "Just after a renewal.", "恰在续期之后。";
    AT_LOCK_CALL = "From this lock call.", "从这次加锁调用开始。";
    LOCK = "Lock", "锁";
    ENDS = "Ends", "结束";
    NO_SOUND_TOKEN = "A quorum lock has no sound token of its own: each node counts separately, so tokens can repeat. Take them from a sequencer.",
        "多数派锁自身给不出可靠的令牌：各节点分别计数，令牌可能重复。请改用外部发号器。";
}

pub fn masked_by(mask: Mask) -> Phrase {
    match mask {
        Mask::Wait => phrase!(
            "No lock is lost to replication here: the client waits for a replica before it counts as locked.",
            "这里不会因为复制而丢锁：客户端要等从节点确认，才算加锁成功。"
        ),
        Mask::SlowDetection => phrase!(
            "No lock is lost to replication here: the lease or the job is over before the failure is detected.",
            "这里不会因为复制而丢锁：故障还没被发现，租约或任务就已经结束了。"
        ),
        Mask::Both => phrase!(
            "No lock is lost to replication here: the client waits for a replica, and detection is slow.",
            "这里不会因为复制而丢锁：客户端要等从节点确认，而且故障检测很慢。"
        ),
    }
}

pub fn unmask(mask: Mask) -> Phrase {
    match mask {
        Mask::Wait => phrase!("Turn that off", "关掉这个设置"),
        Mask::SlowDetection => phrase!("Detect it sooner", "缩短检测时间"),
        Mask::Both => phrase!("Change both", "两个都改掉"),
    }
}

impl Lang {
    pub fn anchored(self, anchor: Anchor, client: &str) -> String {
        let anchor = anchor.word();
        say!(
            self,
            "Anchored: right after {client} completes {anchor}.",
            "已锚定：紧跟在 {client} 完成 {anchor} 之后。"
        )
    }

    pub fn moves_all(self, client: &str) -> String {
        say!(
            self,
            "Dragging one job of {client} moves them all.",
            "拖动 {client} 的任意一个任务，所有任务都会一起移动。"
        )
    }

    pub fn selected(self, name: &str) -> String {
        say!(self, "Selected · {name}", "已选中 · {name}")
    }
}

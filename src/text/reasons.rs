//! Why something went wrong, in one sentence.

use super::Lang;
use crate::analysis::{Reason, Why};
use crate::client::Backend;
use crate::plan::Plan;
use crate::scenario::FaultKind;
use crate::trace::Party;

impl Lang {
    pub fn reason(self, reason: Reason, plan: &Plan) -> String {
        let who = reason.hold.map(|hold| plan.holder_name(hold)).unwrap_or_default();
        let name = |node| plan.party_name(Party::Node(node));
        let (store, keeper, claim) = (self.store(plan), self.keeper(plan), self.claim(plan));
        match reason.why {
            Why::Halted { incident, lease_left } => {
                let length = self.length(incident.to - incident.from);
                let left = self.length(lease_left);
                match incident.kind {
                    FaultKind::Stall => say!(
                        self,
                        "{who}'s {keeper} was blocked for {length} with {left} left on the lease.",
                        "{who} 的{keeper}被阻塞了 {length}，而租约只剩 {left}。"
                    ),
                    FaultKind::Throttle => say!(
                        self,
                        "{who} was throttled for {length} with {left} left on its lease.",
                        "{who} 被限流了 {length}，而租约只剩 {left}。"
                    ),
                    _ => say!(
                        self,
                        "{who} was frozen for {length} with {left} left on its lease.",
                        "{who} 停顿了 {length}，而租约只剩 {left}。"
                    ),
                }
            }
            Why::WaitedForItself if plan.servers.goes_by_seats => say!(
                self,
                "{who} asked for the write lock while it read, and waited until its own read lock expired.",
                "{who} 持有读锁时申请写锁，一直等到自己的读锁过期。"
            ),
            Why::ReadHoldExpired(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{who}'s read hold had run out, so when {other} unlocked, Redisson dropped the whole key.",
                    "{who} 的读锁已经超时，{other} 解锁时 Redisson 便删掉了整把锁。"
                )
            }
            Why::TakenOverBy(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "By its own clock, {other} had seen {who}'s Lease unchanged for its whole duration, and took it over.",
                    "按 {other} 自己的时钟，{who} 的 Lease 已有一整个租期没有变化，于是被它接管。"
                )
            }
            Why::ConnectionIdle { idle } => {
                let idle = self.setting(idle);
                say!(
                    self,
                    "The database closed {who}'s connection after {idle} of silence, and its lock went with it.",
                    "{who} 的连接空闲了 {idle}，被数据库断开，锁也随之释放。"
                )
            }
            Why::SharedSession => say!(
                self,
                "The pooler ran {who}'s lock call in the session that had the lock, which may take it again.",
                "连接池把 {who} 的加锁语句交给了已经持锁的那个会话，而同一会话可以重复加锁。"
            ),
            Why::ExtraRelease => say!(
                self,
                "{who} released a permit that it had not taken, so there is one too many from then on.",
                "{who} 释放了一个并未拿到的许可，从此许可多出一个。"
            ),
            Why::ReleaseCountedTwice => say!(
                self,
                "{who}'s release ran twice, so there is one permit too many from then on.",
                "{who} 的释放执行了两次，从此许可多出一个。"
            ),
            Why::UnlikePermits => say!(
                self,
                "The key admits more holders than some of its clients count on.",
                "这个键允许的持有者数量，比某些客户端以为的要多。"
            ),
            Why::DeadWaiter { turn } => {
                let turn = self.setting(turn);
                say!(
                    self,
                    "The lock was free, but {who} had died in its queue, and each dead waiter keeps its turn for up to {turn}.",
                    "锁已经空闲，但 {who} 在排队时宕机了，每个已宕机的等待者最多要占位 {turn}。"
                )
            }
            Why::PermitsLost => say!(
                self,
                "Redis lost the count of free permits, and nothing sets it again.",
                "Redis 丢失了剩余许可的计数，之后也没有人重新设置。"
            ),
            Why::Vanished => say!(
                self,
                "{who} vanished without closing its connection, so the database keeps its session and its lock.",
                "{who} 没有关闭连接就消失了，数据库一直保留着它的会话和锁。"
            ),
            Why::UnlockMissedSession => say!(
                self,
                "The pooler ran {who}'s unlock in another session, and the one with the lock kept it.",
                "连接池把 {who} 的解锁语句交给了另一个会话，真正持锁的会话没有释放。"
            ),
            Why::LetInWith(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "This lock lets {who} and {other} in together, so it cannot guard a record that both write.",
                    "这把锁本来就允许 {who} 和 {other} 同时进入，保护不了两者都要写的记录。"
                )
            }
            Why::WaitedForItself => say!(
                self,
                "{who} asked again for a lock that does not re-enter, and waited until its own key expired.",
                "{who} 对不可重入的锁再次加锁，一直等到自己的键过期。"
            ),
            Why::NotRenewed { lease } => {
                let lease = self.setting(lease);
                say!(
                    self,
                    "{who}'s job outlasted its {lease} lease, and no {keeper} renewed it.",
                    "{who} 的任务超过了 {lease}的租约，又没有{keeper}续期。"
                )
            }
            Why::WatchdogBeganLate { by } => {
                let by = self.length(by);
                say!(
                    self,
                    "{who} learned of its lock {by} after the grant, so its first renewal came too late.",
                    "{who} 在加锁成功 {by}之后才得知结果，第一次续期已经来不及了。"
                )
            }
            Why::RenewalTooLate => say!(
                self,
                "{who}'s lease ran out before its renewal was due.",
                "{who} 的租约在下一次续期之前就到期了。"
            ),
            Why::WatchdogGaveUp => say!(
                self,
                "One renewal failed, and {who}'s {keeper} stopped for good.",
                "一次续期失败后，{who} 的{keeper}就再也没有续期。"
            ),
            Why::WatchdogStopped => say!(
                self,
                "{who}'s {keeper} took the lock for lost and stopped renewing, so the {claim} expired.",
                "{who} 的{keeper}以为{claim}已丢失，停止了续期，{claim}随之过期。"
            ),
            Why::StaleWatchdogEntry => say!(
                self,
                "{who}'s lock started no watchdog, because this version of Redisson keeps the entry of one that has stopped.",
                "{who} 这次加锁没有启动看门狗：这个版本的 Redisson 在看门狗停止后仍留着它的续期记录。"
            ),
            Why::RenewsOnlyFor(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{who}'s key was never renewed: once {other} has re-entered, this version of Redisson renews for no other thread.",
                    "{who} 的锁一直没有续期：{other} 重入过之后，这个版本的 Redisson 就不再为其他线程续期。"
                )
            }
            Why::ValiditySpentWaiting { waited } => {
                let waited = self.length(waited);
                say!(
                    self,
                    "node-redlock counts the lease from the first try, so after waiting {waited} {who} took its new lock for expired and never extended it.",
                    "node-redlock 从第一次尝试起计算租约，{who} 等了 {waited}，刚拿到的锁就被当作已过期，从未续期。"
                )
            }
            Why::NoRenewalSent => say!(
                self,
                "{who}'s {keeper} sent no renewal before the lease ran out.",
                "直到租约到期，{who} 的{keeper}都没有发出续期。"
            ),
            Why::ShortenedBy(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{other}'s renewal put its own shorter lease on {who}'s key.",
                    "{other} 续期时把自己较短的租约设到了 {who} 的锁上。"
                )
            }
            Why::RenewalsFailed => say!(
                self,
                "{who}'s renewals did not get through before the lease ran out.",
                "直到租约到期，{who} 的续期都没有成功。"
            ),
            Why::OutageOutlastedLease => say!(
                self,
                "{store} was out until {who}'s lease had ended, so no renewal could land.",
                "直到 {who} 的租约到期，{store} 都不可用，续期无法完成。"
            ),
            Why::ClockJumped { node } => {
                let node = name(node);
                say!(
                    self,
                    "The clock of {node} jumped forward and ended {who}'s lease early.",
                    "{node} 的时钟向前跳变，{who} 的租约提前到期。"
                )
            }
            Why::LateUnlock => say!(
                self,
                "An earlier unlock by {who} arrived late and deleted its new {claim}.",
                "{who} 之前的解锁请求迟到，删掉了它新加的{claim}。"
            ),
            Why::DeletedBy(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{other}'s unlock deleted {who}'s {claim}.",
                    "{other} 解锁时删掉了 {who} 的{claim}。"
                )
            }
            Why::DeletedAfterFailedLock(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{other} failed to lock, unlocked all the same, and so deleted {who}'s {claim}.",
                    "{other} 加锁失败却照样解锁，删掉了 {who} 的{claim}。"
                )
            }
            Why::DeletedUnderSameOwner(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{other} has the same owner id as {who}, so its release passed the check and deleted {who}'s {claim}.",
                    "{other} 与 {who} 的持有者标识相同，释放{claim}时通过了校验，删掉了 {who} 的{claim}。"
                )
            }
            Why::UndidOwnKey => say!(
                self,
                "The clean-up after one of {who}'s failed tries deleted the key that it held.",
                "{who} 某次加锁失败后的清理，删掉了它正持有的锁。"
            ),
            Why::CountRestarted => say!(
                self,
                "{who} lost its key and locked again, so its inner unlock freed the key while its outer hold went on.",
                "{who} 丢锁后又加了一次锁，内层解锁就释放了锁，而外层仍在执行。"
            ),
            Why::UnlockCountedTwice => say!(
                self,
                "{who}'s inner unlock was resent and counted twice, which freed the key while its outer hold went on.",
                "{who} 的内层解锁被重发，计了两次，锁被释放时外层仍在执行。"
            ),
            Why::InnerUnlockFreed => say!(
                self,
                "{who}'s inner unlock freed the {claim} while its outer hold went on.",
                "{who} 的内层解锁释放了{claim}，而外层仍在执行。"
            ),
            Why::OverwrittenBy(other) if Some(other) == reason.hold => say!(
                self,
                "A request for {who}'s earlier lock overwrote its new key.",
                "{who} 上一次加锁遗留的请求覆盖了它新加的锁。"
            ),
            Why::OverwrittenBy(other) => {
                let other = plan.holder_name(other);
                say!(self, "{other} overwrote {who}'s key.", "{other} 覆盖了 {who} 的锁。")
            }
            Why::Evicted => {
                say!(
                    self,
                    "Redis evicted {who}'s {claim} to free memory.",
                    "Redis 为释放内存淘汰了 {who} 的{claim}。"
                )
            }
            Why::Operator => self
                .of(phrase!("An operator's command changed the key.", "一条运维命令改动了这把锁。"))
                .into(),
            Why::Restarted { node } => {
                let node = name(node);
                say!(
                    self,
                    "{node} restarted without {who}'s {claim}.",
                    "{node} 重启后丢失了 {who} 的{claim}。"
                )
            }
            Why::NotReplicated { promoted } => {
                let node = name(promoted);
                say!(
                    self,
                    "{node} was promoted before {who}'s latest write had reached it.",
                    "{who} 最近的写入还没复制过去，{node} 就被提升为主节点。"
                )
            }
            Why::SplitBrain { old_primary } => {
                let node = name(old_primary);
                say!(
                    self,
                    "{who} relied on its {claim} on {node}, which had already been replaced as primary.",
                    "{who} 的{claim}在 {node} 上，而它已经不再是主节点。"
                )
            }
            Why::LateGrant => say!(
                self,
                "{who}'s {claim} was already gone when its lock call returned.",
                "{who} 的加锁调用返回时，{claim}已经不在了。"
            ),
            Why::ZeroLease => say!(
                self,
                "{who} asked for a lease of 0, which this version turns into deleting the key.",
                "{who} 传入的租约为 0，这个版本会因此直接删掉锁。"
            ),
            Why::SharedOwner if plan.servers.backend == Backend::Kubernetes => say!(
                self,
                "The candidates share one identity, so each takes the Lease for its own.",
                "各个候选者用的是同一个身份标识，于是都把 Lease 当成了自己的。"
            ),
            Why::SharedOwner if plan.servers.is_consensus() => self
                .of(phrase!(
                    "The jobs share one owner id, and so one place in the queue, which let them all in.",
                    "这些任务共用同一个持有者标识，也就共用队列里的同一个位置，于是都进来了。",
                ))
                .into(),
            Why::SharedOwner => self
                .of(phrase!(
                    "The jobs share one owner id, so re-entry let them all in.",
                    "这些任务共用同一个持有者标识，可重入机制让它们都进来了。",
                ))
                .into(),
            Why::Crashed => {
                say!(self, "{who} crashed and left its {claim} behind.", "{who} 崩溃了，{claim}还留在那里。")
            }
            Why::Interrupted => say!(
                self,
                "{who}'s job was interrupted before it unlocked.",
                "{who} 的任务在解锁之前被中断了。"
            ),
            Why::Aborted => say!(
                self,
                "{who}'s job stopped when its {keeper} reported the lock lost, but its {claim} was still there.",
                "{keeper}报告{claim}已丢失，{who} 随即中止任务，但它的{claim}其实还在。"
            ),
            Why::CheckFailed => say!(
                self,
                "{who}'s check could not confirm the lock, so its job stopped and left the {claim} behind.",
                "{who} 的检查没能确认自己持有{claim}，任务随即中止，{claim}留在了那里。"
            ),
            Why::CheckThrew { since } => say!(
                self,
                "This lock's check throws before Redisson {since}, so {who}'s job stopped and left the key behind.",
                "在 Redisson {since} 之前，这种锁的检查会抛出异常，{who} 的任务随即中止，锁留在了那里。"
            ),
            Why::UnlockedOnOldPrimary => say!(
                self,
                "{who}'s unlock reached only the old primary, so the {claim} stayed on the new one.",
                "{who} 的解锁只送到了旧主节点，{claim}还留在新主节点上。"
            ),
            Why::FewerUnlocksThanLocks => say!(
                self,
                "{who}'s job locked more often than it unlocked.",
                "{who} 的任务加锁次数多于解锁次数。"
            ),
            Why::NestedLockFailed => say!(
                self,
                "{who}'s nested lock call failed, and its job ended with the outer lock still held.",
                "{who} 的嵌套加锁失败，任务结束时外层的锁还没有释放。"
            ),
            Why::NeverUnlocked => {
                say!(self, "{who}'s job ended without unlocking.", "{who} 的任务结束时没有解锁。")
            }
            Why::AcquireFailed => say!(
                self,
                "{who}'s lock call failed, but its write had gone through.",
                "{who} 的加锁调用失败了，但写入其实已经生效。"
            ),
            Why::UnlockFailed => say!(self, "{who}'s unlock did not get through.", "{who} 的解锁没有成功。"),
            Why::UnlockedElsewhere => say!(
                self,
                "{who}'s unlock ran on another thread, which the lock does not know, so it failed.",
                "{who} 在另一个线程里解锁，锁不认这个线程，解锁失败。"
            ),
            Why::UnlockRefusedInMigration => say!(
                self,
                "Redis refused {who}'s unlock with TRYAGAIN, because the key's slot was being migrated.",
                "锁所在的槽正在迁移，Redis 以 TRYAGAIN 拒绝了 {who} 的解锁。"
            ),
            Why::UnlockStoppedAt(node) => {
                let node = name(node);
                say!(
                    self,
                    "{who}'s key was gone from {node}, so MultiLock's unlock threw there and left the remaining nodes locked.",
                    "{node} 上已没有 {who} 的锁，MultiLock 解锁到这里就抛出异常，其余节点没有解锁。"
                )
            }
            Why::UnlockThrew => say!(
                self,
                "{who}'s extension had been refused, so ShedLock's unlock threw and sent nothing.",
                "{who} 的续期曾被拒绝，ShedLock 解锁时直接抛出异常，没有发出任何命令。"
            ),
            Why::ExtraHoldStillRenewed => say!(
                self,
                "{who}'s acquire counted twice, so one unlock did not free the key, and this version of Redisson goes on renewing it.",
                "{who} 的加锁被计了两次，一次解锁没能释放锁，而这个版本的 Redisson 会一直为它续期。"
            ),
            Why::CountLeft => say!(
                self,
                "{who} unlocked, but the key still counted another hold under the same owner id.",
                "{who} 已经解锁，但锁上还记着同一持有者标识的另一次加锁。"
            ),
            Why::ExtraHold => say!(
                self,
                "{who}'s acquire counted twice, so one unlock did not free the {claim}.",
                "{who} 的加锁被计了两次，一次解锁没能释放{claim}。"
            ),
            Why::CameBack => say!(
                self,
                "{who}'s {claim} turned up after {who} had moved on.",
                "{who} 已经离开，它的{claim}才出现。"
            ),
            Why::NoLock => say!(
                self,
                "{who} took no lock, so two jobs worked on the record at once.",
                "{who} 没有加锁，两个任务同时修改了同一条记录。"
            ),
            Why::OutsideLock => say!(
                self,
                "The lock did not cover both {who}'s read and its write, and another write came between them.",
                "锁没有同时覆盖读和写，{who} 的读写之间插入了别的写入。"
            ),
            Why::WroteUnlocked => say!(
                self,
                "{who} wrote without holding the lock, between another job's read and its write.",
                "{who} 在没有持锁时写入，正好插在另一个任务的读写之间。"
            ),
            Why::AlreadyDoneBy(other) if Some(other) == reason.hold => say!(
                self,
                "{who}'s earlier job had already done the work, and the next did not look before doing it again.",
                "{who} 之前的任务已经完成了这项工作，后一个任务没有检查就又做了一遍。"
            ),
            Why::AlreadyDoneBy(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{other} had already done the work, and {who} did not look before doing it again.",
                    "{other} 已经完成了这项工作，{who} 没有检查就又做了一遍。"
                )
            }
            Why::WroteTwice => say!(
                self,
                "{who}'s job wrote twice, and the work is meant to happen once.",
                "这项工作只应执行一次，{who} 的任务却写入了两次。"
            ),
            Why::CalledTwice => say!(
                self,
                "{who}'s job made its call twice, and the work is meant to happen once.",
                "这项工作只应执行一次，{who} 的任务却调用了两次。"
            ),
            Why::TookWithoutLooking => say!(
                self,
                "{who} took one without looking whether any was left.",
                "{who} 没有检查还剩多少，就直接扣减了。"
            ),
            Why::UnlockedBeforeCommit => say!(
                self,
                "{who} unlocked before its commit, so the next holder read the old value.",
                "{who} 在提交之前就解了锁，下一个持有者读到的还是旧值。"
            ),
            Why::OldSnapshot => say!(
                self,
                "{who} read its transaction's snapshot, which was taken before the other job's commit.",
                "{who} 读到的是事务快照，而快照早于另一个任务的提交。"
            ),
            Why::IgnoredFailure => say!(
                self,
                "{who}'s lock call failed, and its job went on all the same.",
                "{who} 加锁失败，任务却照常执行。"
            ),
            Why::OtherKeyThan(other) => {
                let other = plan.holder_name(other);
                say!(
                    self,
                    "{who} and {other} use one record under different keys, so neither keeps the other out.",
                    "{who} 和 {other} 操作同一条记录，锁的却是不同的键，互相挡不住。"
                )
            }
            Why::CalledButNotRecorded => say!(
                self,
                "{who} made its call but never recorded that, so the next job found the work not done.",
                "{who} 调用之后没能记录下来，下一个任务便以为工作还没做。"
            ),
            Why::LateWrite => say!(
                self,
                "{who}'s write reached the database after {who} had moved on.",
                "{who} 的写入在它离开之后才到达数据库。"
            ),
        }
    }
}

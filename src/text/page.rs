//! The page's buttons, headings and hints.

use super::{Lang, Phrase, plural};
use crate::analysis::Alert;
use crate::scenario::Micros;

phrases! {
    TAGLINE = "See when two clients hold one lock", "看两个客户端何时同时持有一把锁";
    UNTITLED = "Untitled scenario", "未命名场景";
    SCENARIOS = "Scenarios", "场景";
    SEARCH = "Search scenarios", "搜索场景";
    NO_MATCH = "No scenario matches.", "没有匹配的场景。";
    BLANK = "Blank scenario", "空白场景";
    OPEN_FILE = "Open a file…", "打开文件…";
    SAVE_FILE = "Save as a file", "保存为文件";
    UNDO = "Undo", "撤销";
    REDO = "Redo", "重做";
    SHARE = "Share", "分享";
    OTHER_LANGUAGE = "中文", "English";
    SWITCH_THEME = "Switch between light and dark", "切换浅色或深色";
    CLOSE = "Close", "关闭";
    COPY = "Copy", "复制";
    COPIED = "Copied", "已复制";
    DELETE = "Remove", "删除";
    MORE = "More…", "更多…";
    FEWER = "Fewer", "收起";
    MORE_SETTINGS = "More settings", "更多设置";

    PALETTE = "Faults and settings to add", "可添加的故障与设置";
    DRAG_ONTO_LANE = "Drag onto a lane", "拖到泳道上";
    HINT = "Drag the pause's right edge to the left, and watch the double hold vanish.", "把停顿的右边缘向左拖，看双持有如何消失。";
    GENERAL_HINT = "Drag a fault onto a lane, or drag anything that is already there.", "把故障拖到泳道上，或者直接拖动图中的任何元素。";

    TIMELINE = "Timeline", "时间线";
    PLAY = "Play", "播放";
    PAUSE = "Pause", "暂停";
    PREVIOUS_EVENT = "Previous event", "上一个事件";
    NEXT_EVENT = "Next event", "下一个事件";
    SPEED = "Playback speed", "播放速度";
    ADD_CLIENT = "+ Client", "+ 客户端";
    ZOOM_IN = "Zoom in", "放大";
    ZOOM_OUT = "Zoom out", "缩小";
    FIT = "Fit", "全览";
    KEY_SHOWN = "Key shown, worst first", "显示的键（最严重的在前）";
    KEYS = "Keys", "快捷键";
    RESET = "Reset", "重置";
    NO_VERDICT = "The scenario has an error, so there is no verdict", "场景有错误，无法给出结论";
    BROKEN_LINK = "This link cannot be opened", "这个链接无法打开";
    OPEN_EXAMPLE = "Open the example instead", "改为打开示例";
    NOT_COPIED = "The browser would not copy. Select the text, and copy it yourself.", "浏览器不允许复制，请选中文本后手动复制。";
    ABOUT_TO_PLAY = "Nobody holds the lock yet.", "还没有人持有锁。";
    SKIP = "Press any key to skip to the end.", "按任意键直接看结果。";
    STALE_PICTURE = "The picture is of the last valid text.", "图中显示的是上一次有效的内容。";
    EDIT_TEXT = "Go to the text", "查看文本";

    STEP = "Step", "步骤";
    STEP_KEY = "its own key", "默认的键";
    STEP_SERVICE = "service, time", "服务名 耗时";
    STEP_LENGTH = "Length", "时长";
    ADD_STEP = "Add a step", "添加步骤";
    MOVE_UP = "Move earlier", "前移";

    TAB_METRICS = "Metrics", "指标";
    TAB_CODE = "Code", "代码";
    TAB_SCENARIO = "Scenario", "场景文件";
    FILTER = "Filter, such as: A renew", "筛选，例如：A renew";
    NO_COMMANDS = "No command matches.", "没有匹配的命令。";
    LOST_ON_THE_WAY = "lost on the way", "途中丢失";
    CLIENT = "Client", "客户端";
    GO_TO_LINE = "Go to the line", "跳到该行";
    NODE = "Node", "节点";
    CONSOLE_HELP = "Commands run at the playhead: GET, PTTL, HGETALL, SCAN 0 and the rest. A write joins the scenario as a fault.",
        "命令在播放头所在时刻执行，可用 GET、PTTL、HGETALL、SCAN 0 等。写命令会作为故障加入场景。";
    NO_REPLY = "(no reply: the node is frozen)", "（没有响应：节点正在停顿）";
    NOT_REDIS = "This lock is not in Redis, so there is no redis-cli.", "这把锁不在 Redis 上，因此没有 redis-cli。";
    ADDED_AS_FAULT = "added to the timeline", "已加入时间线";
    MEASURES = "Measures", "指标";
    ALERTS = "Alerts", "告警";
    SILENT = "silent", "未触发";
    TRAFFIC = "Traffic to the store", "存储流量";
    SPINNING = "Spinning", "轮询重试";
    LISTENING = "Waiting for the unlock message", "等待解锁消息";
    IN_USE = "in use", "当前";
    EXPECT_MET = "The run meets [expect].", "运行结果符合 [expect]。";
    SCRIPTS = "The scripts, in Lua", "对应的 Lua 脚本";

    LINK = "Link", "链接";
    LINK_HOLDS_ALL = "The link holds the whole scenario. Nothing is uploaded.", "链接本身包含整个场景，不会上传任何内容。";
    NEEDS_BASE = "This page runs on your own machine, so a link to it would open for nobody else. Give the address where Leaseline is hosted, or send the file.",
        "当前页面运行在你自己的机器上，别人打不开它的链接。请填写 Leaseline 的公开地址，或者直接发送文件。";
    NOT_AN_ADDRESS = "That is not a web address. Type one like https://example.com/leaseline/", "这不是有效的网址。请填写类似 https://example.com/leaseline/ 的地址";
    PUBLIC_BASE = "Public address of Leaseline", "Leaseline 的公开地址";

    PANICKED = "Leaseline hit a bug and stopped. Your scenario is below, and in this page's address, so nothing is lost. Reload to go on.",
        "Leaseline 遇到了程序错误并已停止。你的场景保存在下方和本页地址中，不会丢失。刷新页面即可继续。";
}

pub const SHORTCUTS: &[(&str, Phrase)] = &[
    ("Space", phrase!("Play or pause", "播放或暂停")),
    (",  .", phrase!("Previous or next event", "上一个或下一个事件")),
    ("F", phrase!("Fit the whole run", "显示全部")),
    (
        "+  −",
        phrase!("Zoom; also Ctrl or ⌘ with the wheel, or pinch", "缩放；也可用 Ctrl 或 ⌘ 加滚轮，或双指捏合"),
    ),
    (
        "A  D",
        phrase!(
            "Pan; also Shift with the wheel, or drag empty space",
            "平移；也可用 Shift 加滚轮，或拖动空白处",
        ),
    ),
    (
        "Enter",
        phrase!(
            "On a chip, add it at the playhead. In the timeline, go to the settings",
            "在故障按钮上：添加到播放头处；在时间线上：跳到它的设置"
        ),
    ),
    ("Tab", phrase!("Go to the next fault, job or lease", "移到下一个故障、任务或租约")),
    ("← →", phrase!("Move the selection, or else the playhead", "移动选中项；未选中时移动播放头")),
    ("Shift ← →", phrase!("Resize the selection", "调整选中项的长度")),
    ("↑ ↓", phrase!("Move the selected fault to another lane", "把选中的故障移到其他泳道")),
    ("Delete", phrase!("Remove the selection", "删除选中项")),
    ("Alt", phrase!("Drag without snapping", "拖动时不吸附")),
    ("Esc", phrase!("Cancel a drag, or clear the selection", "取消拖动或取消选中")),
    ("Ctrl/⌘ Z", phrase!("Undo; with Shift, redo", "撤销；加 Shift 为重做")),
    ("P", phrase!("Present, or stop presenting", "进入或退出演示")),
    (
        "PageDown  PageUp",
        phrase!("Next or previous step of a lesson or presentation", "课程或演示的下一步、上一步"),
    ),
    ("?", phrase!("This list", "显示本列表")),
];

pub fn alert(alert: Alert) -> Phrase {
    match alert {
        Alert::LockLost => phrase!("Lock lost", "锁丢失"),
        Alert::LongPause => phrase!("Pause over 10 s", "停顿超过 10 秒"),
        Alert::KeyExpired => phrase!("Lock expired", "锁过期"),
        Alert::KeyEvicted => phrase!("Lock evicted", "锁被淘汰"),
        Alert::RenewalFailed => phrase!("Renewal failed", "续期失败"),
        Alert::AcquireFailed => phrase!("Lock call failed", "加锁失败"),
        Alert::Failover => phrase!("Failover", "主从切换"),
    }
}

impl Lang {
    /// When an alert first fired, against the start of the first double hold.
    pub fn lead_time(self, fired_at: Micros, harm_at: Micros) -> String {
        let gap = self.length((fired_at - harm_at).abs());
        match fired_at <= harm_at {
            true => say!(self, "{gap} before the double hold", "比双持有早 {gap}"),
            false => say!(self, "{gap} too late", "晚了 {gap}"),
        }
    }

    pub fn traffic(self, commands: u64, wait_p99: Micros) -> String {
        let (wait, s) = (self.length(wait_p99), plural(commands));
        say!(self, "{commands} command{s}, wait p99 {wait}", "{commands} 条命令，等待 p99 为 {wait}")
    }

    pub fn peak_rate(self, per_second: f64) -> String {
        let rate = crate::scenario::time::decimal((per_second * 10.0).round() as i64, 10);
        say!(self, "commands a second, peak {rate}", "峰值 {rate} 条/秒")
    }

    pub fn log_extent(self, shown: usize, matching: usize, is_truncated: bool) -> String {
        let most = crate::trace::Trace::LOGGED;
        match is_truncated {
            true => say!(
                self,
                "{shown} of {matching} around the playhead. The log keeps the first {most}.",
                "显示播放头附近的 {shown} 条，共 {matching} 条。日志只保留前 {most} 条。"
            ),
            false => say!(
                self,
                "{shown} of {matching} around the playhead",
                "显示播放头附近的 {shown} 条，共 {matching} 条"
            ),
        }
    }
}

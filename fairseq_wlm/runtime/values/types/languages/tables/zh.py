"""Chinese. Traditional characters are looked up as their simplified forms."""

from ...days import WEEKDAY_NAMES
from . import cjk

CHARACTERS = str.maketrans(
    "點時鐘個週禮後兩萬億塊錢號這現過來間從幾歐鎊圓幣聖誕節會鬧給請剛負倆張頭裡內當氣樣華臺於",
    "点时钟个周礼后两万亿块钱号这现过来间从几欧镑圆币圣诞节会闹给请刚负俩张头里内当气样华台于",
)

_WEEK = "(周|星期|礼拜)"
_DAYS = dict(zip(WEEKDAY_NAMES, (*"一二三四五六", "(日|天)"), strict=True))
_WEEKS = {
    "this week": "(这|这个|本)",
    "next week": "(下|下个)",
    "last week": "(上|上个)",
    "week after next": "(下下|下下个)",
    "week before last": "(上上|上上个)",
}
_COMPOUNDS = [
    *(f"{day}: {_WEEK}{name}" for day, name in _DAYS.items()),
    *(f"{week}: {step}{_WEEK}" for week, step in _WEEKS.items()),
    *(
        f"{day} of {week}: {step}{_WEEK}{name}"
        for week, step in _WEEKS.items()
        for day, name in _DAYS.items()
    ),
    # In `这周天气` and `这周五点`, the next character begins another word.
    *(f"{week}: {step}{_WEEK}天气" for week, step in _WEEKS.items()),
    *(
        f"{week} {number} _oclock: {step}{_WEEK}{name}点"
        for week, step in _WEEKS.items()
        for number, name in enumerate("一二三四五六", 1)
    ),
]

PHRASES = """
today: 今天, 今日
tomorrow: 明天, 明日
day after tomorrow: 后天
in 3 days: 大后天
yesterday: 昨天, 昨日
day before yesterday: 前天
3 days ago: 大前天
now: 现在
tonight: 今晚, 今夜
this morning: 今早, 今晨
tomorrow morning: 明早
tomorrow night: 明晚
last night: 昨晚, 昨夜
in the morning: 早上, 上午, 早晨, 清晨
_early: 凌晨
_midday: 中午, 正午
in the afternoon: 下午, 傍晚
in the evening: 晚上, 晚间
at night: 夜里, 半夜, 深夜
midnight: 午夜
the weekend: (|这|这个|本)周末
next weekend: 下(|个)周末
last weekend: 上(|个)周末
next week: 下一(周|个星期)
this month: (这|这个|本)月
next month: 下(|个)月
last month: 上(|个)月
month after next: 下下(|个)月
month before last: 上上(|个)月
end of the month: (|这个|本)月(底|末)
this year: 今年
next year: 明年
last year: 去年
year after next: 后年
year before last: 前年
next: 接下来(|的), 未来(|的), 今后
past: 过去(|的), 最近(|的)
every: 每(|个), 每年(|的), 每(|个)月(|的), 农历, 阴历, 最后(|一个)
rest of: 剩余, 剩下
seconds: 秒(|钟)
minutes: 分钟
_minute: 分
quarter: 刻(|钟)
hours: (|个)(小时|钟头)
and a half hours: 个半(小时|钟头)
and a half months: 个半月
days: 天
nights: 晚
weeks: (|个)(周|星期|礼拜), (|个)(周|星期|礼拜)天气
months: 个月
years: 年
_month: 月(|份)
_date: 号, 日
_oclock: 点, 时
_oclock sharp: 点(钟|整), 点钟整
half: 半
#: 几, 好几
_more: 多, 来
_short_of: 差
_nth: 第
_percent: 百分之
minus: 负, 零下
°: 度
things: 号(线|楼|房|门|桌), 个, 位, 张, 人, 件, 杯, 份, 本, 首, 条
times: 次, 遍
_piece: 块
_money: 元, 块钱, 圆
_dime: 毛(|钱), 角钱
_corner: 角
yuan: (|元|块)人民币
dollars: 美元, 美金
euros: 欧元
quid: 英镑
yen: 日元, 日圆, 日币
hong kong dollars: 港币, 港元
new taiwan dollars: (|元|块)(|新)台币
_of: 的
_to: 到, 至
from: 从
_later: (|以|之)后
_earlier: (|以|之)前
_within: (|以|之)内
to: 给
and: 和
also: 吗, 吧, 呢, 我, 是, 有, 在, 之间, 左右
_zone: (北京|纽约|美国|东部|太平洋|伦敦|东京|日本)时间
after next: 前一天, 后一天
wake: 叫醒, 起床, 闹钟
dinner: 晚饭, 晚餐
move: 改到, 改成, 推迟
did: 花了, 买了, 付了, 收到了, 发生了
will: 提醒, 要
christmas: 圣诞(|节)
christmas eve: 平安夜, 圣诞夜
new year's day: 元旦
chinese new year: 春节, 大年初一
valentine's day: 情人节
halloween: 万圣节
(foreign): 一(下|些|起|直|定|样|般|切|共|会|点点|点儿),
    (有|快|慢|大|小|亮|暗|高|低|多|少|早|晚)一点,
    万一, 千万(别|不), 三明治, 五月天, 四川, 百度, 十分(感谢|重要), 统一, 唯一, 零食, 星期几, 周几,
    几点, 几号, 早上好, 晚上好, 下午好, 时间, 时候, 天气, 然后, 目前, 当前, 提前, 多少, 号码, 分享,
    哪一(年|天|周|个), 周杰伦, 晚安, 日历, 日程, 每天, 每日
""" + "\n".join(_COMPOUNDS)

RULES = (
    r"""
(<part>|_early|today|tomorrow|tonight|night|morning|<weekday>|week|_to|from) _one _oclock
    -> \1 1 _oclock
_one(?= (?:_month|_date|_minute|_piece|_money|_dime|quarter|and a half|yuan|yen)(?!\S)) -> 1
# Only the hour tells `一周五点` from a Friday.
(<number>|_one) <weekday> _oclock -> # weeks #:00
(_month|_nth|_oclock|_piece|_money|_dime|_percent) _one -> \1 1
(<number>) (?:_more|#) (?=<unit>|_money|_piece|<currency>|thousand)(\S+) -> # \2
# `三点五` is 3.5, and `三点五分` a time.
(\d+) _oclock ([1-9]\d{2,}|\d)(?! _minute| quarter) -> \1.\2
(\d+) _oclock (\d\d)(?= _money| _piece| <currency>| °) -> \1.\2
(_oclock) sharp -> \1
a quarter -> 1 quarter
_oclock 1 quarter -> _oclock 15 _minute
_oclock 3 quarter -> _oclock 45 _minute
1 quarter -> 15 minutes
3 quarter -> 45 minutes
_short_of (\d\d?)(?: _minute| minutes)? (<hour>) _oclock -> clock(\2-\1)
(<hour>) _oclock _short_of (\d\d?)(?: _minute| minutes)? -> clock(\1-\2)
(<hour>) _oclock (?:_more|#) -> clock(\1) half
_piece(?! <word>) -> _money
(_money (?:\d|_one)) _corner -> \1 _dime
(\d+) _money (\d) _dime (\d)(?: _minute)? -> \1.\2\3 _money
(\d+) _money 0(\d)(?: _minute)? -> \1.0\2 _money
(\d+) _money (\d)(?: _dime|(?! things| times)) -> \1.\2 _money
(\d) _dime -> 0.\1 _money
_money _more -> _money and some
(<unit>) _more -> \1 and some
_money -> _own_money
# With nothing of time beside it, `五分` is a score.
(?<!_oclock )(?<!hours )(<number>) _minute(?! _later| _earlier| <number> seconds) -> \1 things
((?:this|next|last) year) (?:_of )?(christmas(?: eve)?|chinese new year|halloween) -> \2 \1
"""
    + cjk.RULES
)

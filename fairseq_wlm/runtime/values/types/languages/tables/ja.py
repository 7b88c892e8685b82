"""Japanese."""

from ...days import WEEKDAY_NAMES
from . import cjk

_WEEKDAYS = [
    f"{day}: {name}曜(|日)" for day, name in zip(WEEKDAY_NAMES, "月火水木金土日", strict=True)
]

PHRASES = """
today: 今日, 本日, きょう
tomorrow: 明日, あした
day after tomorrow: 明後日, あさって
in 3 days: 明々後日, しあさって
yesterday: 昨日, きのう
day before yesterday: 一昨日, おととい
tonight: 今夜, 今晩
this morning: 今朝
last night: 昨夜, 昨晩
now: 今(|すぐ)
in the morning: 朝, 午前中, 早朝
_early: 午前
noon: 正午
_midday: (|お)昼
in the afternoon: 午後, 夕方
in the evening: 夜, 晩
at night: 深夜, 夜中
midnight: 真夜中
every morning: 毎朝
every night: 毎晩
this week: 今週
next week: 来週
last week: 先週
week after next: 再来週
week before last: 先々週
the weekend: (|今|この)週末, 今週の週末
next weekend: 来週(|の週)末
last weekend: 先週(|の週)末
this month: 今月
next month: 来月
last month: 先月
month after next: 再来月
month before last: 先々月
end of the month: (|今)月末
this year: 今年
next year: 来年
last year: 去年, 昨年
year after next: 再来年
year before last: 一昨年
next: 次の, 今度の, 今後, これから
past: 過去, ここ
last: 前の, この前の
every: 毎(週|月|年)(|の), 隔週(|の), 最後の, 最終, 翌(週|月)(|の)
seconds: 秒(|間)
minutes: 分間
_minute: 分
hours: 時間
days: 日間
nights: 泊
weeks: 週(|間)
months: (か|ヶ|ヵ|カ|ケ|箇)月(|間)
years: 年(|間)
_month: 月
_day: 日
_oclock: 時
half: 半
#: 数
point: 点
_nth: 第
_nth_after: 番目, つ目, 回目
minus: マイナス
%: パーセント
°: 度
things: 年代, 年生, 個, 人, 名, 枚, つ, 件, 本, 杯, 曲
times: 回
yen: 円
dollars: ドル
euros: ユーロ
quid: ポンド
cents: セント
yuan: 元
_of: の
_to: から
_later: 後, 以降
_earlier: 前, 以前
_within: 以内
_past: 過ぎ, すぎ
also: に, を, は, が, で, と, も, まで, 頃, ごろ, 西暦
_zone: (日本|アメリカ|ニューヨーク|ロンドン|太平洋|東部|現地)時間
after next: の前日, の翌日
wake: 起こして, 目覚まし, アラーム
dinner: 夕食
move: 変更
did: ました, でした, 使った, 払った, 買った
christmas: クリスマス
christmas eve: クリスマスイブ
new year's day: 元日, 元旦
new year's eve: 大晦日
valentine's day: バレンタイン(|デー)
halloween: ハロウィ(|ー)ン
(foreign): 一(緒|番|覧|般|体|部|応), もう一度, 一時停止, 十分(な|だ), 千葉,
    九州, 四国, 六本木, 万一,
    唯一, 名前, 最後, 日本, 毎日, 今回, 朝食, 朝日, 朝ご(飯|はん), 晩ご(飯|はん), 昼ご(飯|はん),
    昼食, 何時, 何日, 何曜日, 数字, 数学, 今度
""" + "\n".join(_WEEKDAYS)

RULES = (
    r"""
_one(?= (?:_month|_day|_minute|point|_nth_after)(?!\S)) -> 1
(_month|_nth|_oclock|point) _one -> \1 1
(#) \d+ -> \1
(\d+) point (\d+) -> \1.\2
(<hour>) _oclock _past -> clock(\1) half
(\d+) _minute half -> \1 minutes 30 seconds
"""
    + cjk.RULES
)

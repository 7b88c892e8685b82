"""What Thai adds to dateparser's dictionary. Its clock counts each part of the day apart."""

from . import others

PHRASES = """
tomorrow: (|วัน)พรุ่งนี้
day after tomorrow: (|วัน)มะรืน(|นี้)
yesterday: เมื่อวาน(|นี้)
day before yesterday: เมื่อวานซืน
tonight: คืนนี้
last night: เมื่อคืน(|นี้)
this morning: เช้านี้, เมื่อเช้า
this evening: เย็นนี้
this week: อาทิตย์นี้
next week: อาทิตย์หน้า
last week: อาทิตย์ที่แล้ว
the weekend: (สุดสัปดาห์|เสาร์อาทิตย์)(|นี้)
next weekend: (สุดสัปดาห์|เสาร์อาทิตย์)หน้า
_nth: ที่
of: ของ
sunday: วันอาทิตย์
thursday: (|วัน)พฤหัส(|บดี)
_unit week: อาทิตย์
in the morning: (|ตอน)เช้า
in the afternoon: (|ตอน)บ่าย
in the evening: ตอนเย็น
_evening: เย็น
noon: เที่ยง(|วัน)
midnight: เที่ยงคืน
_mong: โมง
_thum: ทุ่ม
_ti: ตี
_oclock: นาฬิกา
_date: วันที่
half: ครึ่ง
thai baht: บาท
every: ทุก
_last: ที่แล้ว, ที่ผ่านมา
_next: หน้า, ถัดไป
_in: (|ใน)อีก
_in_after: (|นับ)จาก(|ตอน)นี้
_unit day _last: วันที่(ผ่านมา|แล้ว)
to: ถึง
(foreign): สามารถ, สามี, ห้าม, ห้าง, เก้าอี้, พันธ, นาฬิกาปลุก, กี่โมง, วันหยุด, วันเกิด, พระอาทิตย์,
    (มื้อ|อาหาร|ข้าว)(เช้า|เที่ยง|เย็น|ค่ำ), ดวงอาทิตย์, ดวงจันทร์, พระจันทร์
"""

_EVENING_HOURS = "".join(f"{n} _thum -> {n + 18} _oclock\n" for n in range(1, 6))

RULES = (
    r"""
_one(?= _mong| _thum) -> 1
(_ti|_date|in the afternoon) _one -> \1 1
"""
    + _EVENING_HOURS
    + r"""
_ti ([1-5]) -> \1 _oclock
in the afternoon _mong -> in the afternoon 1
in the afternoon ([1-5])(?: _mong)?(?! _unit) -> in the afternoon \1 _oclock
([3-6]) _mong _evening -> in the afternoon \1 _oclock
([6-9]|1[01]) _mong(?: in the morning)? -> \1 _oclock
(<hour>) _oclock half -> clock(\1+30)
(<hour>) _oclock(?: (<minute>)(?: _unit minute)?)? -> clock(\1+\2)
(noon|midnight) half -> clock(\1+30)
in the afternoon (<clock>) -> \1 pm
(<clock>) _evening -> \1 pm
(<weekday>) _nth (<day>)(?! _oclock| _unit) -> \1 _date \2
_date (<day>) (?:_unit month )?(<month>) -> \1th \2
_date (<day>) -> on the \1th
half _unit (hour) -> 30 _unit minute
(<number>) _unit (\S+) half -> \1.5 _unit \2
(<number>) _unit (\S+) _last -> \1 \2 ago
"""
    + others.RULES
)

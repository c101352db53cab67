def event(*lines, uid="one"):
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", "SUMMARY:Dentiste à Évry", *lines, "END:VEVENT"])


def paris(start, end):
    return f"DTSTART;TZID=Europe/Paris:{start}00\r\nDTEND;TZID=Europe/Paris:{end}00"


def ics(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).encode()

from xml.etree import ElementTree

from bookings.admin.charts import Point, bar_chart, line_chart


def points(*values):
    return [Point(f"<b>{value}</b>", value, str(value)) for value in values]


def test_bars_grow_from_zero_in_proportion_and_labels_stay_text():
    chart = ElementTree.fromstring(bar_chart('A "title"', points(30, -10, 0)))

    bars = [(bar.get("x"), bar.get("width")) for bar in chart.iter("rect") if bar.get("fill")]
    assert bars == [("25.00%", "75.00%"), ("0.00%", "25.00%"), ("25.00%", "0.00%")]
    assert chart.find("g/text").text == "<b>30</b>"


def test_a_line_is_drawn_against_round_steps():
    chart = ElementTree.fromstring(line_chart("Title", points(0, 20, 37)))

    assert [text.text for text in chart.iter("text")][:5] == ["0", "10", "20", "30", "40"]
    assert [dot.get("cy") for dot in chart.iter("circle")] == ["190.0", "105.0", "32.8"]


def test_no_point_one_point_and_only_zeros_can_be_drawn():
    for values in ((), (5,), (0, 0), (0, 5e-324)):
        assert len(list(ElementTree.fromstring(line_chart("Title", points(*values))).iter("circle"))) == len(values)
        assert len(ElementTree.fromstring(bar_chart("Title", points(*values)))) == len(values)

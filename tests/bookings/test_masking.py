import pytest

from bookings.masking import masked, masked_data


@pytest.mark.parametrize(
    "number",
    [
        *("+33612345678", "0612345678", "06 12 34 56 78", "06.12.34.56.78", "06-12-34-56-78", "0033612345678"),
        *("+33 (0)6 12 34 56 78", "+33 6 12 34 56 78", "%2B33612345678", "06\u00a012\u00a034\u00a056\u00a078"),
    ],
)
def test_a_number_is_masked_however_it_is_written(number):
    assert masked(f"Appeler le {number}, merci") == "Appeler le 06 •• •• •• 78, merci"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(512) 555-0142", "51 •• •• •• 42"),
        ("512.555.0142", "51 •• •• •• 42"),
        ("whatsapp:+15125550142", "whatsapp:51 •• •• •• 42"),
        (r"'name\n0612345678'", r"'name\n06 •• •• •• 78'"),
        ("2027-03-04 14:00 0612345678", "2027-03-04 14:00 06 •• •• •• 78"),
        ("<élise.o'neil+rdv@mail.example.fr>", "<é•••@m•••.fr>"),
        ("?email=alice%40example.com&x=1", "?email=a•••@e•••.com&x=1"),
    ],
)
def test_contacts_are_found_inside_other_text(text, expected):
    assert masked(text) == expected
    assert masked(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-04T14:00:00.123456+01:00", "2027-03-04 14:00:00,123 ERROR", "04/03/2027 10:30", "08:00-12:00"),
        *("1804168800", "1250.00", "192.168.100.200", "48.856614, 2.352222", "12345678-1234-4234-8234-123456789012"),
    ],
)
def test_dates_amounts_and_ids_stay_readable(text):
    assert masked(text) == text


def test_nested_data_is_masked_with_its_keys():
    data = {"alice@example.com": [{"reason": "0612345678"}, 3, None]}
    assert masked_data(data) == {"a•••@e•••.com": [{"reason": "06 •• •• •• 78"}, 3, None]}

import pytest

from agent.language.contacts import read_address, read_email, read_name, read_phone


@pytest.mark.parametrize(
    "text",
    [
        "04 65 71 33 19",
        "04.65.71.33.19",
        "+33 (0)4 65 71 33 19",
        "0033465713319",
        "tel:0465713319",
        "mardi 12 04 65 71 33 19 14h",
        "69003 04 65 71 33 19. 3 places",
        "not 0199001234, it's 0465713319",
        "04 65 71 33 19 et pas 01 99 00 12 34",
    ],
)
def test_a_phone_number_is_found_however_it_is_written(text):
    assert read_phone(text, country="FR").number == "+33465713319"


@pytest.mark.parametrize(("country", "text"), [("FR", "06 12"), ("FR", "01 99 00 52"), ("US", "512-555-01")])
def test_a_number_cut_short_is_reported_as_invalid(country, text):
    assert read_phone(text, country=country).number is None


@pytest.mark.parametrize("text", ["2027-03-04", "1500-2000 sq ft", "78704", "5125550100@example.com", "05.10.2027"])
def test_other_figures_are_not_phone_numbers(text):
    assert read_phone(text, country="US") is None


def test_the_corrected_email_address_stands():
    assert read_email("C'est Lea.Roy+rdv@example.com, pas lea@example.org.").address == "lea.roy+rdv@example.com"
    assert read_email("friday @ 3.30pm") is None


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("fr", "Bonjour c'est Marie Dupont, je voudrais un rdv", "Marie Dupont"),
        ("fr", "salut c'est kilian morvan, mardi 17h, mon tel 0199001122", "Kilian Morvan"),
        ("fr", "je m'appelle Léa je voudrais un rdv", "Léa"),
        ("fr", "moi c'est Thibault Marchal", "Thibault Marchal"),
        ("fr", "au nom de hugo ferrand 0261913408", "Hugo Ferrand"),
        ("fr", "au nom de ma fille Emma Petit", "Emma Petit"),
        ("fr", "Je suis Maëlle Guichard, 512 555 0161", "Maëlle Guichard"),
        ("fr", "prénom Luc nom Besson", "Luc Besson"),
        ("en", "77 Quarry Rd 78758, im marcus bell 5125550107", "Marcus Bell"),
        ("fr", "ostéo jeudi 15h, Marc Petit, 01 99 00 11 22", "Marc Petit"),
        ("fr", "Un rdv mardi svp. Cordialement, Anne Morvan", "Anne Morvan"),
        ("en", "it's Greg Novak", "Greg Novak"),
        ("en", "this is John O'Brien and I need a clean", "John O'Brien"),
    ],
)
def test_an_introduced_name_is_read_anywhere(language, text, name):
    assert read_name(text, language=language, expected=False).text == name


@pytest.mark.parametrize(
    "name", ["Jean-Pierre de La Fontaine", "Éric N'Diaye", "Sophie Janvier", "Will Smith", "J. R. Ewing", "Eve Li"]
)
@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_bare_name_is_read_only_when_asked_for(language, name):
    assert read_name(name, language=language, expected=True).text == name
    assert read_name(name, language=language, expected=False) is None


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "je suis disponible jeudi"),
        ("fr", "au fait on peut se garer où ?"),
        ("fr", "je ne veux pas le donner"),
        ("fr", "jeudi matin"),
        ("en", "I'm looking for a cleaner"),
        ("en", "it's pretty dirty, 3 seats"),
        ("en", "I'd rather not"),
        ("en", "what is your name?"),
    ],
)
def test_other_replies_are_not_names(language, text):
    assert read_name(text, language=language, expected=True) is None


@pytest.mark.parametrize("text", ["avec Claire Morel, 01 99 00 11 22", "90 Mesquite Drive, San Marcos, 512-555-0101"])
def test_a_technician_or_a_town_before_a_phone_number_is_not_the_customer(text):
    assert read_name(text, language="fr", expected=False) is None


@pytest.mark.parametrize(
    ("country", "text", "parts"),
    [
        (
            "US",
            "a 3 seat couch at 45 Alamo Heights Rd, San Antonio 78209",
            ("45 Alamo Heights Rd", "78209", "San Antonio"),
        ),
        ("US", "500 E 7th St #204, Austin, TX 78701-1234", ("500 E 7th St #204", "78701", "Austin")),
        ("US", "47 Pecan Street, 78702 Austin", ("47 Pecan Street", "78702", "Austin")),
        ("US", "7 El Camino Real, 78704", ("7 El Camino Real", "78704", None)),
        ("US", "12 Sunday Drive 78704, Jo Park, 512-555-0101", ("12 Sunday Drive", "78704", None)),
        ("US", "au 12 Lake of the Woods Dr à Austin, 78704", ("12 Lake of the Woods Dr", "78704", "Austin")),
        ("US", "100 Highway 71", ("100 Highway 71", None, None)),
        ("US", "I live in Austin 78704", (None, "78704", "Austin")),
        ("US", "zip is 90210", (None, "90210", None)),
        ("FR", "14 bis rue du 8 Mai 1945, 69003 Lyon", ("14 bis rue du 8 Mai 1945", "69003", "Lyon")),
        ("FR", "j'habite au 3 place Bellecour à Lyon", ("3 place Bellecour", None, "Lyon")),
        ("CA", "1234 rue Sainte-Catherine, Montréal, QC h3g1p1", ("1234 rue Sainte-Catherine", "H3G 1P1", "Montréal")),
        ("GB", "Flat 2, 10 Mill Lane, London SW1A 2AA", ("Flat 2, 10 Mill Lane", "SW1A 2AA", "London")),
    ],
)
def test_an_address_is_cut_into_its_parts(country, text, parts):
    address = read_address(text, postcodes=["78701", "78704"], country=country, expected=False)
    assert (address.line, address.postcode, address.city) == parts


@pytest.mark.parametrize("text", ["12000 sq ft", "I have 2 dogs by the way", "un canapé 3 places", "order 45210"])
def test_other_numbers_are_not_addresses(text):
    assert read_address(text, postcodes=["78701"], country="US", expected=False) is None

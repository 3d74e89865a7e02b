import pytest

from vowelwatch.corpus.manifest import read_manifest, read_visits
from vowelwatch.corpus.tables import TableError
from vowelwatch.result import Subject


@pytest.fixture
def manifest(tmp_path):
    def read(text, **options):
        (tmp_path / "manifest.csv").write_text(text)
        return read_manifest(tmp_path / "manifest.csv", **options)

    return read


def test_a_manifest_typed_in_a_spreadsheet(manifest, tmp_path):
    first, second = manifest(
        "Clinic list;;\nPath;Speaker;Label;Sex;Age;Site\n"
        "a\\1.wav;007;Healthy;female;17,9;north\n2.wav;;;n/a;;\n"
    )
    assert (first.path, first.label) == (tmp_path / "a" / "1.wav", "healthy")
    assert first.subject == Subject("007", 17, "F")
    assert first.columns["Site"] == "north"
    assert second.subject is None


@pytest.mark.parametrize("name", ["Patient ID", "PatientID", "subject", "Pseudonym", "Client no."])
def test_the_person_is_found_under_the_names_that_clinics_use(manifest, name):
    [row] = manifest(f"path,{name}\na.wav, Zoe\u0308 \n")
    assert row.subject == Subject("Zo\u00eb")


def test_a_code_wins_over_a_name_and_two_codes_are_not_guessed_between(manifest):
    assert manifest("path,Patient,Patient ID\na.wav,Robin,007\n")[0].speaker == "007"
    with pytest.raises(TableError, match="both 'Patient ID' and 'Subject ID'"):
        manifest("path,Patient ID,Subject ID\na.wav,1,2\n")


def test_labels_that_differ_in_case_are_one(manifest):
    assert [row.label for row in manifest("path,label\na,TE\nb,te\n")] == ["TE", "TE"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.wav,1,30", "line 2: sex is '1'"),
        ("a.wav,F,1984", "line 2: age is '1984'"),
        (",F,30", "line 2: path"),
        ("", "lists no recordings"),
    ],
)
def test_a_doubtful_row_is_refused(manifest, row, message):
    with pytest.raises(TableError, match=message):
        manifest(f"path,sex,age\n{row}\n")


@pytest.mark.parametrize("age", ["Age (years)", "age_years", "Age in years", "AGE[y]"])
def test_age_and_sex_under_their_other_usual_names(manifest, age):
    [row] = manifest(f"path,Gender,Age (months),{age}\na.wav,F,110,9\n")
    assert row.subject == Subject(None, 9, "F")


@pytest.mark.parametrize("label", ["healthy\0", "\x1b[32mhealthy\x1b[0m"])
def test_hidden_characters_make_no_new_label(manifest, label):
    with pytest.raises(TableError, match="line 3: label"):
        manifest(f"path,label\na.wav,healthy\nb.wav,{label}\n")


def test_a_caller_can_require_more_columns(manifest):
    with pytest.raises(TableError, match="'label'"):
        manifest("path\na.wav\n", required=["label"])


@pytest.fixture
def visits(tmp_path):
    def read(column, cells):
        lines = [f"File name;{column}", *(f"a.wav;{cell}" for cell in cells)]
        (tmp_path / "list.csv").write_text("\n".join(lines))
        return read_visits(tmp_path / "list.csv")

    return read


@pytest.mark.parametrize(
    "dates",
    [
        ["2026-03-02"],
        ["2026/3/2"],
        ["2.3.2026"],
        ["2 March 2026"],
        ["Mar 2, 2026"],
        ["02-Mar-26"],
        ["02/03/2026", "13/03/2026"],
        ["03/02/2026", "03/13/2026"],
        ["03.02.2026", "03.13.2026"],
    ],
)
def test_a_date_as_people_type_it(visits, dates):
    assert visits("Date", dates)[0].recorded == "2026-03-02T12:00:00Z"


def test_a_time_keeps_its_zone(visits):
    assert visits("Visit date", ["2 Mar 2026 9:15 +0100"])[0].recorded == "2026-03-02T08:15:00Z"


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["02/03/2026"], "day and month, or month and day"),
        (["02/03/2026", "13/03/2026", "03/13/2026"], "day and month, or month and day"),
        (["26-03-02"], "could be the year"),
        (["March 2026"], "not a whole date"),
        (["2026-02-30"], "not a whole date"),
        (["2026-13-02"], "not a whole date"),
        (["46083"], "not a whole date"),
        (["2.3.2206"], "2206-03-02 is in the future"),
    ],
)
def test_a_date_is_not_guessed(visits, dates, cause):
    with pytest.raises(TableError, match=f"line 2: Date is .*{cause}"):
        visits("Date", dates)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["41", "2,5", "", "NA"], [41, 2.5, None, "NA"]),
        (["007", "7"], ["007", "7"]),
        (["1E5"], ["1E5"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1,234"], ["1,234"]),
        (["1.250", "2,5"], ["1.250", "2,5"]),
        (["1,250", "2,5"], [1.25, 2.5]),
    ],
)
def test_another_column_is_numbers_only_if_nothing_is_lost(visits, cells, values):
    assert [row.metadata for row in visits("Score", cells)] == [{"Score": v} for v in values]

"""Release 0.1.0 stored a rate as a signal of its own."""

from clarifystl.documents import StoredFormula
from clarifystl.loop.renaming import in_stored_names
from clarifystl.loop.stored import examine
from clarifystl_models.glossary import Glossary
from clarifystl_models.reader import Reader


def test_it_stays_current_and_keeps_its_unit():
    analysis = Reader().read("The temperature shall not rise faster than 2 K/min.")
    note = StoredFormula("G(temperature_rate <= 2)", ("c0b687", "f1dd14"), "")
    stored = examine(note, analysis, "", Glossary())
    assert (stored.state, stored.by_person) == ("current", False)
    uses = in_stored_names(analysis, stored.formula).signals
    assert [(use.name, use.unit) for use in uses] == [("temperature_rate", "K/min")]

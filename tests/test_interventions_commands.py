"""steer, why and ablate on warehouses of tiny models, against the model run by hand."""

import json
import shutil
from functools import cache

import numpy as np
import polars as pl
import pytest
import torch
from naive_edits import framed, likelihood, moving, naive_hook
from polars.testing import assert_frame_equal
from scipy import stats
from tiny_models import DEPTH, sample_lines

from icadb import Warehouse, queries
from icadb.analysis import apply, ica
from icadb.common.errors import InputError, WarehouseError
from icadb.ingest import ingest
from icadb.interventions import Edit, ablate, ablation, editing, effects, steer, why
from icadb.interventions.trials import choose_trials, usable_words
from icadb.models.predictor import Predictor
from icadb.warehouse.writer import Writer

TEXT = "The bank did not open on Monday."
N_AXES = 8


@pytest.fixture(scope="module")
def store(tiny, tmp_path_factory):
    @cache
    def fitted(family):
        model = tiny(f"lively {family}").folder
        made = ingest(
            tmp_path_factory.mktemp(family),
            "sample",
            model=model,
            langs="en,de",
            sentences=50,
            layers="2-3",
            precision="fp32",
        )
        return ica(made, components=N_AXES, starts=1)

    return fitted


@pytest.fixture
def copy_of(store, tmp_path):
    return lambda family, name="copy": Warehouse(shutil.copytree(store(family).layout.root, tmp_path / name))


def encoded(built, text, **options):
    if hasattr(built.tokenizer, "src_lang"):
        built.tokenizer.src_lang = "en"
    ids = built.tokenizer(text, **options)["input_ids"]
    return [built.tokenizer.eos_token_id, *ids] if built.model.config.model_type == "gpt2" else ids


@pytest.mark.parametrize("family", ["m2m100", "xlmr", "gpt2"])
@pytest.mark.parametrize("layer", [2, DEPTH])
def test_the_edited_site_is_the_one_that_was_ingested(store, tiny, family, layer):
    """The states that an ablation changes, pooled as a word, lose exactly that word's stored score."""
    built, warehouse = tiny(f"lively {family}"), store(family)
    lens, text = warehouse.lens(layer), sample_lines("en")[0]
    stored = warehouse.sql(
        "SELECT value FROM scores WHERE layer = $layer AND axis = 1 AND sentence = $text AND word = 'It'",
        layer=layer,
        text=text,
    ).item()
    places = [place for place, token in enumerate(built.tokenizer.tokenize("It"), 1) if token != "▁"]
    ids, seen = torch.tensor([encoded(built, text)]), []
    inputs = {"decoder_input_ids": ids} if family == "m2m100" else {}
    with torch.no_grad():
        for edits in ([], [Edit.ablate(lens, 1)]):
            # A hook after the last norm would run before the edit, so that site is read from the stack's output.
            stack = built.model.get_encoder() if inputs else built.model.base_model
            with editing(built.model, *edits):
                if layer == DEPTH:
                    seen.append(stack(input_ids=ids)[0])
                else:
                    with naive_hook(built.model, layer, lambda states: seen.append(states) or states):
                        built.model(input_ids=ids, **inputs)
    before, after = (lens.scores(states[0, places].numpy()).mean(0) for states in seen)
    assert before[0] == pytest.approx(stored, abs=0.01)
    assert np.allclose(after, [0, *before[1:]], atol=1e-3)


@pytest.mark.parametrize("family", ["m2m100", "t5", "gpt2"])
def test_steer_writes_what_a_hooked_model_writes(store, tiny, family):
    built, warehouse = tiny(f"lively {family}"), store(family)
    texts, lens = [TEXT, "It rained."], warehouse.lens(2)
    found = steer(warehouse, texts, "English", 2, swap={1: 2}, add={3: 40}, to=None if family == "gpt2" else "deu")
    assert (found["original"] != found["edited"]).any()
    for text, row in zip(texts, found.iter_rows(named=True), strict=True):
        n_tokens = len(built.tokenizer(text, add_special_tokens=False)["input_ids"])
        if family == "gpt2":
            ids, options, first = encoded(built, text), {"max_new_tokens": 20}, 1
            skipped = len(ids)
        else:
            ids, decoder_ids, _ = framed(built, text, "a", "de" if family == "m2m100" else "German")
            skipped, first = 2 if family == "m2m100" else 1, len(ids) - 1 - n_tokens
            options = {"decoder_input_ids": torch.tensor([decoder_ids[:skipped]]), "max_new_tokens": 3 * n_tokens + 10}

        def change(states, first=first):
            places = range(first, states.shape[1] - (family != "gpt2"))
            states = moving(lens, 1, places, lens.mixing[1] - lens.mixing[0])(states)
            states[0, places] += 40 * torch.tensor(lens.mixing[2])
            return states

        for column, hook in (("original", lambda states: states), ("edited", change)):
            with naive_hook(built.model, 2, hook):
                written = built.model.generate(torch.tensor([ids]), use_cache=False, **options)[0, skipped:]
            assert row[column] == built.tokenizer.decode(written, skip_special_tokens=True).strip()


def test_steer_fills_a_mask_and_edits_only_named_words(store, tiny):
    built, warehouse = tiny("lively xlmr"), store("xlmr")
    [row] = steer(warehouse, "The bank did [MASK] open.", "en", 2, ablate=1, words=["BANK"]).rows(named=True)
    ids = encoded(built, "The bank did <mask> open.")
    place = ids.index(built.tokenizer.mask_token_id)
    best = built.model(torch.tensor([ids])).logits[0, place].argmax().item()
    assert row["original"] == f"The bank did {built.tokenizer.decode([best]).strip()} open."
    bank = range(len(encoded(built, "The")) - 1, len(encoded(built, "The bank")) - 1)
    before = likelihood(built.model, ids, [], [place], [best])
    with naive_hook(built.model, 2, moving(warehouse.lens(2), 1, bank)):
        assert row["effect"] == pytest.approx(before - likelihood(built.model, ids, [], [place], [best]), abs=1e-4)
    assert abs(row["effect"]) > 1e-3


def test_an_axis_is_named_by_number_label_or_word_and_followed_along_its_lineage(copy_of):
    warehouse = copy_of("m2m100")
    axis = warehouse.sql(
        "SELECT axis FROM scores WHERE layer = 2 AND lower(word) = 'bank' AND lang = 'en' "
        "GROUP BY axis ORDER BY avg(value) DESC"
    )["axis"][0]
    queries.label(warehouse, 2, axis, "Money")
    by_number, *others = (steer(warehouse, TEXT, "en", 2, ablate=name, to="de") for name in (axis, "money", "Bank"))
    assert all(by_number.equals(other) for other in others)
    with pytest.raises(InputError, match=f"axis {axis} of layer 2"):
        steer(warehouse, TEXT, "en", 3, ablate="money", to="de")

    link = warehouse.sql("FROM axis_links ORDER BY abs(correlation) DESC").row(0, named=True)
    alone = steer(warehouse, TEXT, "en", 2, add={link["axis"]: 5}, to="de")
    lower = steer(warehouse, TEXT, "en", 2, add={link["axis"]: 5}, to="de", lineage=True)
    upper = steer(
        warehouse, TEXT, "en", 3, add={link["next_axis"]: 5 * np.sign(link["correlation"])}, to="de", lineage=True
    )
    assert "along layers 2-3" in lower["edit"][0]
    assert lower["effect"][0] == upper["effect"][0] != alone["effect"][0]


def test_the_commands_read_a_file_and_name_mistakes(store, icadb, tmp_path):
    common = ["-w", store("m2m100").layout.root, "--lang", "en", "--to", "de"]
    (tmp_path / "lines.txt").write_bytes(f"{TEXT}\r\n\r\nIt rained.\r\n".encode("utf-16"))
    result = icadb("steer", tmp_path / "lines.txt", *common, "--layer", 2, "--add", "1:-9.5", "--format", "json")
    assert [row["text"] for row in json.loads(result.stdout)] == [TEXT, "It rained."]
    assert "control   " in icadb("steer", TEXT, *common, "--layer", 2, "--swap", "1:2").stdout
    for options, message in [
        ([], "Name an edit"),
        (["--add", "1"], "AXIS:AMOUNT"),
        (["--ablate", "99"], "no axis 99"),
        (["--ablate", "xyzzy"], "no label"),
        (["--swap", "1:1"], "two different"),
        (["--ablate", "1", "--word", "dog"], "no word 'dog'"),
    ]:
        result = icadb("steer", TEXT, *common, "--layer", 2, *options)
        assert result.exit_code and message in result.stderr
    assert "Shorten it" in icadb("steer", "word " * 200, *common, "--layer", 2, "--ablate", 1).stderr
    assert "did not write" in icadb("why", TEXT, *common, "--word", "xyzzy").stderr
    with pytest.raises(InputError, match=r"Write \[MASK\]"):
        steer(store("xlmr"), TEXT, "en", 2, ablate=1)


def test_a_model_without_a_trained_head_is_refused(tiny, tmp_path):
    made = ingest(tmp_path, "sample", model=tiny("deep bert").folder, langs="en", sentences=30, layers="1")
    warehouse = ica(made, components=4, starts=1)
    for command in (
        lambda: steer(warehouse, "A [MASK].", "en", 1, ablate=1),
        lambda: why(warehouse, TEXT, "en", "bank"),
        lambda: ablate(warehouse),
    ):
        with pytest.raises(InputError, match="no trained head"):
            command()


def test_why_reports_measured_effects_and_their_source_words(store, tiny):
    built, warehouse = tiny("lively xlmr"), store("xlmr")
    found = why(warehouse, TEXT, "en", "Monday", n=5)
    ids = encoded(built, TEXT)
    places = list(range(len(encoded(built, "The bank did not open on")) - 1, len(ids) - 2))
    masked = [built.tokenizer.mask_token_id if place in places else token for place, token in enumerate(ids)]
    asked = masked, [], places, [ids[place] for place in places]

    def loss(layer, axis, where):
        with naive_hook(built.model, layer, moving(warehouse.lens(layer), axis, where)):
            edited = likelihood(built.model, *asked)
        return likelihood(built.model, *asked) - edited

    losses = {
        (layer, axis): loss(layer, axis, range(1, len(ids) - 1)) for layer in (2, 3) for axis in range(1, N_AXES + 1)
    }
    assert found.select("layer", "axis").rows() == sorted(losses, key=losses.get, reverse=True)[:5]
    for row in found.iter_rows(named=True):
        assert row["effect"] == pytest.approx(losses[row["layer"], row["axis"]], abs=1e-3)
        assert TEXT[row["char_start"] : row["char_end"]] == row["source_word"]
        where = range(*(len(encoded(built, TEXT[: row[end]].rstrip())) - 1 for end in ("char_start", "char_end")))
        assert row["source_effect"] == pytest.approx(loss(row["layer"], row["axis"], where), abs=1e-3)
    in_mask, in_text = (why(warehouse, text, "en", "open") for text in (TEXT.replace("open", "<mask>"), TEXT))
    assert_frame_equal(in_mask.select("layer", "axis", "effect"), in_text.select("layer", "axis", "effect"))


@pytest.mark.parametrize(("family", "word"), [("m2m100", "Montag"), ("gpt2", "Montag"), ("gpt2", "鱻鱻")])
def test_why_explains_the_word_where_the_model_writes_it(store, tiny, monkeypatch, family, word):
    built, warehouse = tiny(f"lively {family}"), store(family)
    before, answer, after = (
        built.tokenizer(text, add_special_tokens=False)["input_ids"] for text in ("Es war am", f" {word}", " nicht.")
    )
    if not built.tokenizer.decode(answer[:1]).strip():
        before, answer = [*before, answer[0]], answer[1:]
    monkeypatch.setattr(Predictor, "write", lambda *_: [[*before, *answer, *after]])  # a random model writes no words
    [row] = why(warehouse, TEXT, "en", word, to="de" if family == "m2m100" else None, layers=2, n=1).rows(named=True)
    if family == "m2m100":
        ids, decoder_ids, _ = framed(built, TEXT, "a", "de")
        decoder_ids = given = [*decoder_ids[:2], *before, *answer]
    else:
        decoder_ids, ids = [], (given := [*encoded(built, TEXT), *before, *answer])
    asked = ids, decoder_ids, range(len(given) - len(answer) - 1, len(given) - 1), answer
    with naive_hook(built.model, 2, moving(warehouse.lens(2), row["axis"], range(1, len(ids) - 1))):
        edited = likelihood(built.model, *asked)
    assert row["effect"] == pytest.approx(likelihood(built.model, *asked) - edited, abs=1e-3)
    assert row["text"] == (TEXT if family == "m2m100" else f"{TEXT}Es war am")
    assert row["text"][row["char_start"] : row["char_end"]] == row["source_word"]


def test_real_t5_loses_its_negation_with_the_axis_and_why_finds_that_axis(tmp_path):
    warehouse = ica(ingest(tmp_path, "sample", model="google-t5/t5-small", langs="en", layers="3"), starts=1)
    text = "He did not see the woman."
    [row] = steer(warehouse, text, "en", 3, ablate="not", to="de").rows(named=True)
    assert row["original"] == row["control"] == "Er hat die Frau nicht gesehen."
    assert row["edited"] == "Er hat die Frau gesehen."
    [cause] = why(warehouse, text, "en", "nicht", to="de", n=1).rows(named=True)
    assert row["edit"].startswith(f"ablate 3:{cause['axis']} ")
    assert cause["source_word"] == "not"
    assert cause["effect"] > 1 + 5 * abs(cause["effect_control"])


@pytest.fixture(scope="module")
def ablated(store, tmp_path_factory):
    @cache
    def measured(family):
        return ablate(shutil.copytree(store(family).layout.root, tmp_path_factory.mktemp("ablated") / family), layers=2)

    return measured


def trial_words(warehouse, axis, needs_next_word):
    """Of the nine English sentences where the axis reaches highest, the three shortest."""
    words = warehouse.sql("FROM words JOIN sentences USING (sentence_id, lang) ORDER BY word_id")
    scores = warehouse.lens(2).scores(queries.embedding_matrix(warehouse, 2))[:, axis - 1]
    words = words.with_columns(score=scores, length=pl.col("n_tokens").sum().over("sentence_id")).filter(lang="en")
    if needs_next_word:
        words = words.filter(pl.col("position") < pl.col("position").max().over("sentence_id"))
    peaks = words.sort("score", descending=True).unique("sentence_id", keep="first", maintain_order=True)
    return peaks.head(9).sort("length", "sentence_id").head(3).rows(named=True)


def naive_question(built, family, word):
    text = word["text"]
    if family == "m2m100":
        ids, decoder_ids, labels = framed(built, text, sample_lines("de")[word["line"] - 1], "de")
        return (ids, decoder_ids, range(1, len(labels)), labels[1:]), range(1, len(ids) - 1)
    ids, spans = encoded(built, text), built.tokenizer(text, return_offsets_mapping=True)["offset_mapping"]
    if family == "xlmr":
        letters = [i for i, token in enumerate(ids) if built.tokenizer.convert_ids_to_tokens(token) != "▁"]
        places = [i for i in letters if spans[i][0] < word["char_end"] and spans[i][1] > word["char_start"]]
        masked = [built.tokenizer.mask_token_id if place in places else token for place, token in enumerate(ids)]
        return (masked, [], places, [ids[place] for place in places]), range(1, len(ids) - 1)
    through_third = " ".join(text.split()[: word["position"] + 3]).rstrip(".,?")
    places = range(len(encoded(built, text[: word["char_end"]])) - 1, len(encoded(built, through_third)) - 1)
    return (ids, [], places, [ids[place + 1] for place in places]), range(1, len(ids))


@pytest.mark.parametrize("family", ["m2m100", "xlmr", "gpt2"])
def test_stored_effects_equal_naive_hooks(ablated, tiny, family):
    built, warehouse = tiny(f"lively {family}"), ablated(family)
    lens = warehouse.lens(2)
    for axis in (1, 6):
        words, losses, controls = trial_words(warehouse, axis, family == "gpt2"), [], []
        for word in words:
            asked, places = naive_question(built, family, word)
            before = likelihood(built.model, *asked)
            for kept, direction in (
                (losses, None),
                (controls, Edit.ablate(lens, axis).control_direction(word["sentence_id"])),
            ):
                with naive_hook(built.model, 2, moving(lens, axis, places, direction)):
                    kept.append(before - likelihood(built.model, *asked))
        row = warehouse.sql(f"FROM axis_effects WHERE axis = {axis} AND lang = 'en'").row(0, named=True)
        expected = [3, np.mean([word["score"] for word in words]), np.mean(losses), np.mean(controls)]
        expected += stats.ttest_1samp(losses, 0).confidence_interval()
        found = [row[name] for name in ("n", "score", "effect", "effect_control", "effect_low", "effect_high")]
        assert found == pytest.approx(expected, abs=2e-3)
        assert row["to_lang"] == ("de" if family == "m2m100" else None)
    pooled = warehouse.sql("SELECT effect, effect_control FROM axis_effects WHERE lang IS NULL ORDER BY axis")
    in_axes = warehouse.sql("SELECT effect, effect_control FROM axes WHERE layer = 2 ORDER BY axis")
    assert np.allclose(pooled, in_axes) and len(pooled) == N_AXES
    assert warehouse.sql("SELECT count(effect) FROM axes WHERE layer = 3").item() == 0


def test_outputs_are_the_tokens_whose_logits_move_most(copy_of, tiny):
    built, warehouse = tiny("lively xlmr"), ablate(copy_of("xlmr"), layers=2, axes="1", langs="en")
    changes = 0
    for word in trial_words(warehouse, 1, False):
        (ids, _, places, _), text = naive_question(built, "xlmr", word)
        with torch.no_grad():
            before = built.model(torch.tensor([ids])).logits
            with naive_hook(built.model, 2, moving(warehouse.lens(2), 1, text)):
                changes += (before - built.model(torch.tensor([ids])).logits)[0, places].sum(0) / 3
    changes = (changes - changes.mean())[: len(built.tokenizer)]
    changes[built.tokenizer.all_special_ids] = 0
    for direction, largest in (("promotes", True), ("suppresses", False)):
        found = warehouse.sql("FROM axis_outputs WHERE direction = $direction ORDER BY rank", direction=direction)
        values, tokens = changes.topk(10, largest=largest)
        assert found["token"].to_list() == [built.tokenizer.decode([token]).strip() for token in tokens]
        assert np.allclose(found["logit_change"], values, atol=1e-3)


def test_context_is_zero_where_the_model_has_seen_none(tiny, tmp_path):
    made = ingest(tmp_path, "sample", model=tiny("lively llama").folder, langs="en", layers="0,3", precision="fp32")
    warehouse = ablate(ica(made, layers="all", components=N_AXES, starts=1), words=10)
    context = dict(warehouse.sql("SELECT layer, avg(context) FROM axes GROUP BY layer").rows())
    assert context[0] == 0 and context[3] >= 1
    assert warehouse.sql("SELECT count(side_effect) FROM axis_effects").item() == 2 * 2 * N_AXES


def test_context_equals_encoding_the_shortened_sentences(copy_of, tiny):
    built, warehouse = tiny("lively bert"), ablate(copy_of("bert"), layers=2, langs="en")
    lens = warehouse.lens(2)

    def needed(word, axis):
        spans = warehouse.sql(f"SELECT char_start, char_end FROM words WHERE sentence_id = {word['sentence_id']}")
        spans, place = sorted(spans.rows()), word["position"] - 1
        for width in (0, 1, 2, 4, 8, 16):
            start, end = spans[max(place - width, 0)][0], spans[min(place + width, len(spans) - 1)][1]
            inputs = built.tokenizer(word["text"][start:end], return_tensors="pt")
            own = {inputs.char_to_token(index - start) for index in range(*spans[place])}
            states = built.model(**inputs, output_hidden_states=True).hidden_states[2][0, list(own)]
            score = lens.scores(states.detach().numpy())[:, axis - 1].mean()
            if score >= word["score"] / 2 or (start, end) == (spans[0][0], spans[-1][1]):
                return width
        raise AssertionError("The sentence is longer than the widths.")

    for axis, context in warehouse.sql("SELECT axis, context FROM axes WHERE layer = 2").rows():
        assert context == np.median([needed(word, axis) for word in trial_words(warehouse, axis, False)])


def test_the_side_effect_is_the_loss_in_sentences_where_the_axis_is_quiet(ablated, tiny):
    built, warehouse = tiny("lively xlmr"), ablated("xlmr")
    stored, lens = warehouse.snapshot(), warehouse.lens(2)
    trials = choose_trials(stored, usable_words(stored, ["en"], 96, False), lens, range(1, N_AXES + 1), 3)
    words = warehouse.sql("FROM words JOIN sentences USING (sentence_id, lang)")
    peaks = warehouse.sql("SELECT axis, sentence_id, max(abs(value)) AS peak FROM scores WHERE layer = 2 GROUP BY ALL")
    assert peaks["peak"].max() > 3
    for axis in range(1, N_AXES + 1):
        quiet, losses = trials.filter("quiet", axis=axis).join(words, on=["sentence_id", "position"]), []
        assert peaks.filter(pl.col("sentence_id").is_in(quiet["sentence_id"].to_list()), axis=axis)["peak"].max() < 3
        for word in quiet.rows(named=True):
            asked, places = naive_question(built, "xlmr", word)
            with naive_hook(built.model, 2, moving(lens, axis, places)):
                edited = likelihood(built.model, *asked)
            losses.append(likelihood(built.model, *asked) - edited)
        found = warehouse.sql(f"SELECT side_effect FROM axis_effects WHERE lang = 'en' AND axis = {axis}").item()
        assert found == pytest.approx(np.mean(losses), abs=2e-3)


def assert_same_effects(first, second):
    for view in ("axis_effects", "axis_outputs", "(SELECT layer, axis, context FROM axes)"):
        assert_frame_equal(*(one.sql(f"FROM {view} ORDER BY ALL") for one in (first, second)), abs_tol=2e-3)


def test_ablate_resumes_and_keeps_its_settings(ablated, copy_of, monkeypatch, capsys):
    whole, warehouse, measured = ablated("xlmr"), copy_of("xlmr"), []
    publish, measure = Writer.publish, effects.Ablation.measure

    def publish_and_stop(*arguments):
        publish(*arguments)
        raise KeyboardInterrupt

    def counting(job, layer, trials, advance):
        measured.extend(trials["axis"].unique())
        return measure(job, layer, trials, advance)

    monkeypatch.setattr(effects.Ablation, "measure", counting)
    monkeypatch.setattr(ablation, "_TRIALS_TIMED", 20)
    monkeypatch.setattr(ablation, "_TRIALS_A_TASK", 20)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "publish", publish_and_stop)
        ablate(warehouse, layers=2)
    assert 0 < warehouse.sql("SELECT count(effect) FROM axes").item() < N_AXES
    for axes in ("2-4", "all", "all"):
        ablate(warehouse, layers=2, axes=axes)
    assert sorted(measured) == list(range(1, N_AXES + 1))
    assert "will take about" in capsys.readouterr().err
    assert_same_effects(warehouse, whole)

    with pytest.raises(WarehouseError, match=r"other settings \(words\)"):
        ablate(warehouse, layers=2, words=2)
    with pytest.raises(InputError, match="Raise --memory-limit"):
        ablate(warehouse, layers=2, words=2, overwrite=True, memory_limit="100MB")
    ablate(warehouse, layers=2, words=2, axes="1", overwrite=True)
    assert warehouse.sql("SELECT DISTINCT axis, n FROM axis_effects WHERE lang = 'en'").rows() == [(1, 2)]
    ica(warehouse, layers=2, components=4, starts=1, overwrite=True)
    assert warehouse.sql("FROM axis_effects").is_empty()


def test_ablate_runs_on_dask(ablated, copy_of):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = ablate(copy_of("xlmr"), layers=2, scheduler=cluster.scheduler_address)
    assert_same_effects(remote, ablated("xlmr"))


def test_ablate_measures_unfitted_text_against_the_models_own_translation(store, tiny, tmp_path, icadb):
    (tmp_path / "en.txt").write_text("\n".join(sample_lines("en")[100:130]), encoding="utf-8")
    other = ingest(
        tmp_path / "other", tmp_path / "en.txt", model=tiny("lively t5").folder, layers="2", precision="fp32"
    )
    apply(other, store("t5"))
    assert "Give --to one of" in icadb("ablate", "-w", other.layout.root).stderr
    assert "promotes" in icadb("ablate", "-w", other.layout.root, "--to", "French", "--axes", "3").stdout
    texts = [word["text"] for word in trial_words(other, 3, False)]
    steered = steer(other, texts, "en", 2, ablate=3, to="fr")
    found = other.sql("SELECT effect FROM axis_effects WHERE to_lang = 'fr'").item()
    assert found == pytest.approx(steered["effect"].mean(), abs=2e-3)

"""`isorips filter`: how well it ranks bad pairs, its speed beside a sentence encoder, its memory.

Run with -s to see the tables of docs/filtering.md. The models come from the Hugging Face hub.
"""

import csv
import gzip
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from isorips.text import Embeddings, Filter, retrieve
from noisy_corpus import FAULTS, auc, with_noise

LABSE = "hub:sentence-transformers/LaBSE"
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SHAPE = ["isdm", "opd0", "opd1"]
PAIRS = 200_000
ENCODED = 1000  # pairs; the encoder's time on them is scaled to PAIRS
load = cache(Embeddings.load)


def columns(path, *names):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="\n") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [[row[name] for row in rows] for name in names]


def vectors(data_dir, kind, language):
    if kind == "LaBSE":
        return load(LABSE), load(LABSE)
    return [load(data_dir / f"text/vectors/{code}.npz") for code in ("en", language)]


def news(data_dir, language):
    """Sources, targets of which half are spoilt, and what befell each. The third language is
    Spanish, or for Spanish German."""
    third = "de" if language == "es" else "es"
    if language == "si":
        sides = columns(data_dir / "text/parallel-ntrex/ntrex.tsv.gz", "en", language, third)
    else:
        folder = data_dir / "text/parallel-wmt-news"
        pairs, others = (
            dict(zip(*columns(folder / f"en-{code}.tsv.gz", "en", code), strict=True))
            for code in (language, third)
        )
        sources = [source for source in pairs if source in others][:6000]
        sides = sources, [pairs[s] for s in sources], [others[s] for s in sources]
    return sides[0], *with_noise(*sides)


def crawl(data_dir, language):
    path = data_dir / f"text/crawled-paracrawl/en-{language}.tsv"
    sources, targets, labels, theirs = columns(path, "source", "target", "label", "bicleaner")
    good, bad = np.isin(labels, ["V", "F"]), np.isin(labels, ["A", "L"])
    return sources, targets, good, bad, np.array(theirs, float)


def by_fault(scores, kinds):
    return [auc(scores[kinds == "clean"], scores[kinds == fault]) for fault in FAULTS]


def show(*cells):
    print("\n|", " | ".join(c if isinstance(c, str) else f"{c:.3f}" for c in cells), "|")


@cache
def encoder():
    transformers = pytest.importorskip("transformers")
    model = transformers.AutoModel.from_pretrained(ENCODER).eval()
    return transformers.AutoTokenizer.from_pretrained(ENCODER), model


def encoder_scores(sources, targets):
    """The cosine of mean-pooled sentences, as sentence-transformers gives it. Copies get -1."""
    torch, (tokenizer, model) = pytest.importorskip("torch"), encoder()
    texts = [*sources, *targets]
    order, pooled = np.argsort(list(map(len, texts))), torch.empty(len(texts), 384)
    for batch in np.array_split(order, -(-len(texts) // 32)):
        chosen = [texts[i] for i in batch]
        ids = tokenizer(chosen, padding=True, truncation=True, max_length=128, return_tensors="pt")
        with torch.no_grad():
            pooled[batch] = (model(**ids)[0] * ids["attention_mask"][..., None]).sum(1)
    cosines = torch.cosine_similarity(*pooled.chunk(2)).numpy()
    return np.where(np.array(sources) == np.array(targets), -1, cosines)


@pytest.mark.parametrize(("language", "least"), [("de", 0.92), ("si", 0.90)])
def test_precision_of_retrieval_by_one_name(data_dir, language, least):
    """Sentences of at least five words."""
    name = "ntrex/ntrex" if language == "si" else f"wmt-news/en-{language}"
    sides = columns(data_dir / f"text/parallel-{name}.tsv.gz", "en", language)
    pairs = [pair for pair in zip(*sides, strict=True) if len(pair[0].split()) >= 5][:20_000]
    found = retrieve(*zip(*pairs, strict=True), load(LABSE), load(LABSE), 1)
    precision = np.mean(found.indices[:, 0] == np.arange(len(pairs)))
    show(language, f"{len(pairs):,}", f"{100 * precision:.2f}")
    assert precision >= least


@pytest.mark.parametrize("shape", [[], SHAPE], ids=["plain", "shape"])
@pytest.mark.parametrize("case", ["de LaBSE", "de spaCy", "es LaBSE", "ru LaBSE", "si LaBSE"])
def test_auc_on_noise_made_from_news(data_dir, case, shape):
    language, kind = case.split()
    sources, targets, kinds = news(data_dir, language)
    fitted = Filter.fit(sources, targets, *vectors(data_dir, kind, language), shape=shape)
    scores = fitted.scores(sources, targets)
    areas, kept = by_fault(scores, kinds), scores >= 0.5
    shares = kept[kinds == "clean"].mean(), kept[kinds != "clean"].mean()
    show(case, " ".join(shape), *areas, np.mean(areas), *shares)
    assert np.mean(areas) >= 0.97
    assert min(areas) >= 0.93


@pytest.mark.parametrize("shape", [[], SHAPE], ids=["plain", "shape"])
@pytest.mark.parametrize("kind", ["LaBSE", "spaCy"])
@pytest.mark.parametrize(("language", "least"), [("de", 0.80), ("es", 0.84)])
def test_auc_on_crawled_pairs(data_dir, language, least, kind, shape):
    sources, targets, good, bad, theirs = crawl(data_dir, language)
    fitted = Filter.fit(sources, targets, *vectors(data_dir, kind, language), shape=shape)
    scores = fitted.scores(sources, targets)
    ours, bicleaner = (auc(column[good], column[bad]) for column in (scores, theirs))
    shares = np.mean(scores[good] >= 0.5), np.mean(scores[bad] >= 0.5)
    show(language, kind, " ".join(shape), ours, bicleaner, *shares)
    assert ours >= max(least, bicleaner + 0.05)


def test_auc_of_the_encoder(data_dir):
    sources, targets, kinds = (column[:ENCODED] for column in news(data_dir, "de"))
    areas = by_fault(encoder_scores(sources, targets), kinds)
    show("de MiniLM", *areas, np.mean(areas))
    for language in "de", "es":
        sources, targets, good, bad, _ = crawl(data_dir, language)
        scores = encoder_scores(sources, targets)
        show(language, "MiniLM", auc(scores[good], scores[bad]))
    assert np.mean(areas) < 0.97


def write_corpus(data_dir, folder, count):
    """The noisy news again and again, each pair with a number of its own so that none repeats."""
    sides = columns(data_dir / "text/parallel-wmt-news/en-de.tsv.gz", "en", "de")
    paths = [folder / f"{count}.{code}" for code in ("en", "de")]
    for path, side in zip(paths, (sides[0], with_noise(*sides, sides[0])[0]), strict=True):
        with path.open("w") as file:
            file.writelines(f"{i // len(side)} {side[i % len(side)]}\n" for i in range(count))
    return paths


def run_filter(paths, folder):
    """In a process of its own. Returns the peak memory in MB."""
    code = (
        "import sys; from isorips.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    arguments = ["filter", *paths, "--vectors", LABSE, "-o", folder / "clean"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    return int(done.stdout.split()[-1]) // 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
@pytest.mark.parametrize("contender", ["isorips", "MiniLM"])
def test_speed_from_files_to_files(benchmark, data_dir, tmp_path, contender):
    """Ours includes starting, loading and fitting. The encoder's is scaled, without its loading."""
    benchmark.group = f"filter {PAIRS:,} pairs of news"
    paths = write_corpus(data_dir, tmp_path, PAIRS)
    if contender == "isorips":
        load(LABSE)  # any download comes first
        benchmark.extra_info["MB"] = benchmark.pedantic(run_filter, (paths, tmp_path))
        assert 0.4 < (tmp_path / "clean.en").read_text().count("\n") / PAIRS < 0.6
        return
    sides = [path.read_text().split("\n")[: 20 * ENCODED : 20] for path in paths]
    encoder()
    assert len(benchmark.pedantic(encoder_scores, sides)) == ENCODED
    stats = benchmark.stats.stats
    stats.data[:] = [seconds * PAIRS / ENCODED for seconds in stats.data]


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_memory_at_ten_times_the_size(data_dir, tmp_path):
    sizes = PAIRS // 2, 5 * PAIRS
    small, large = (run_filter(write_corpus(data_dir, tmp_path, n), tmp_path) for n in sizes)
    show(f"{sizes[0]:,} pairs", f"{small} MB", f"{sizes[1]:,} pairs", f"{large} MB")
    assert large < 1.1 * small

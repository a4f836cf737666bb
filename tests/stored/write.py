"""Stores every format and every public object, with what they hold, in a new folder.

Run it once for each release, with that release installed, and never change what it wrote:

    PYTHONPATH=tests python tests/stored/write.py tests/stored/VERSION
"""

import json
import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sentencepiece
import transformers
from gensim.models import FastText

import isorips
from contents import content
from isorips import concepts, distances, estimators, text
from isorips.cli import main
from isorips.text import evaluation
from local_cluster import local_client
from stored.uses import SENTENCES, run_bars, run_scores, uses

RNG = np.random.default_rng(0)
WORDS = sorted({word for sentence in SENTENCES for word in sentence.split()})


def topology():
    points, clouds = RNG.normal(size=(12, 2)), RNG.normal(size=(3, 9, 2))
    batch, rips = isorips.persistence_batch(clouds), isorips.Rips(verbose=False)
    rips.fit_transform(points)
    np.savetxt("points.csv", points, delimiter=",")
    main(["barcode", "--format", "point-cloud", "points.csv", "-o", "bars.json"], standalone_mode=0)
    rows = [f"{i},{x},{y}\n" for i, cloud in enumerate(clouds) for x, y in cloud]
    Path("clouds.csv").write_text("".join(["cloud,x,y\n", *rows]))
    return {
        "persistence": isorips.persistence(points, cycles=True, cocycles=True),
        "batch": batch,
        "diagrams": distances.Diagrams(batch.diagrams[0], batch.offsets[0]),
        "matrices": isorips.distance_matrices(clouds),
        "matching": isorips.match_diagrams(batch[0].diagrams[0], batch[1].diagrams[0]),
        "ripser": isorips.ripser(points, do_cocycles=True),
        "rips": rips,
        "estimator": estimators.VietorisRips([0, 1]).fit(clouds),
    }


def vectors():
    plain = text.Embeddings(WORDS, RNG.normal(size=(len(WORDS), 4)))
    model = FastText([WORDS], vector_size=4, min_count=1, bucket=20, workers=1)
    found = {"plain": plain, "ngrams": text.Embeddings.from_gensim(model)}
    with TemporaryDirectory() as folder, open(f"{folder}/model", "wb", buffering=0) as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(SENTENCES),
            model_writer=file,
            model_type="bpe",
            vocab_size=40,
            normalization_rule_name="identity",
            minloglevel=2,
        )
        pieces = sentencepiece.SentencePieceProcessor(file.name).id_to_piece(list(range(40)))
        text.Embeddings(pieces, RNG.normal(size=(40, 4))).save(f"{folder}/pieces.vec")
        found["pieces"] = text.Embeddings.load(f"{folder}/pieces.vec", sentencepiece=file.name)
    for name, table in found.items():
        table.save(f"{name}.isovec")
    return found


def encoder():
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *WORDS]
    sizes = {"hidden_size": 4, "intermediate_size": 4, "max_position_embeddings": 32}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=1, **sizes
    )
    transformers.BertModel(config).save_pretrained("model")
    transformers.BertTokenizer({p: i for i, p in enumerate(pieces)}).save_pretrained("model")
    return text.Encoder("model").centered(SENTENCES)


def sentences(plain):
    others, same = SENTENCES[1:] + SENTENCES[:1], [(word, word) for word in WORDS]
    rows = [f"{i}\t{a}\t{b}\n" for i, (a, b) in enumerate(zip(SENTENCES, others, strict=True))]
    Path("pairs.tsv").write_text("".join(["gold\tsource\ttarget\n", *rows]))
    Path("train.tsv").write_text("".join(["gold\ttarget\tsource\n", *rows]))
    scores = text.score_pairs([*SENTENCES, "zzz"], [*others, "zzz"], plain, plain)
    combination = text.Combination.fit(scores, {"opd0": 1, "isdm": 2})
    combination.save("combination.json")
    built = concepts.Concepts.from_lexicons({("en", "de"): [("fox", "Fuchs"), ("road", "Straße")]})
    built.save("concepts.json")
    mapped = text.Embeddings.load("ngrams.isovec")
    rated = [(WORDS[0], word, i) for i, word in enumerate(WORDS)]
    return {
        "scores": scores,
        "combination": combination,
        "explanation": text.explain(SENTENCES[0], others[0], plain, plain),
        "alignment": text.align(mapped, plain, "procrustes", dictionary=same),
        "alignment_error": text.AlignmentError("no map"),
        "retrieved": text.retrieve(SENTENCES, others, plain, plain, k=2),
        "mined": text.mine(SENTENCES, others, plain, plain),
        "ranking": evaluation.word_translation(same, plain, plain),
        "quality": evaluation.evaluate_quality(
            "pairs.tsv", plain, plain, "opd0", gold="gold", train=["train.tsv"]
        ),
        "concepts": built,
        "recipe": concepts.Recipe.paper(),
        "relatedness": concepts.relatedness(rated, plain),
    }


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    objects = topology() | vectors()
    objects |= sentences(objects["plain"])
    objects |= {"mapped": text.Embeddings.load("plain.isovec"), "encoder": encoder()}
    with local_client(workers=1, threads=1) as client:
        for name, report in ("score_report", run_scores(client)), ("report", run_bars(client)):
            objects[name] = replace(report, files=[Path(os.path.relpath(f)) for f in report.files])

    os.mkdir("pickles")
    for name, value in objects.items():
        # Protocol 0 is text, in which this folder's own path can be made relative.
        protocol = 0 if name in ("mapped", "encoder") else None
        Path(f"pickles/{name}.pickle").write_bytes(pickle.dumps(value, protocol))
    expected = {
        name: {"content": content(value), "uses": uses(value)} for name, value in objects.items()
    }
    Path("expected.json").write_text(json.dumps(expected) + "\n")
    for path in filter(Path.is_file, Path().rglob("*")):
        path.write_bytes(path.read_bytes().replace(os.fsencode(Path.cwd()) + b"/", b""))

"""What a user would write instead of chisim. Call it with a function's name and its files."""

import pickle
import sys
from pathlib import Path

import pandas as pd


def svm_train(train, model):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    rows = pd.read_csv(train)
    fitted = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(
        rows.text, rows.label
    )
    if model:
        Path(model).write_bytes(pickle.dumps(fitted))
    return fitted


def svm_predict(model, new, out):
    fitted = pickle.loads(Path(model).read_bytes()) if isinstance(model, str) else model
    rows = pd.read_csv(new, keep_default_na=False)
    rows.assign(label=fitted.predict(rows.text)).to_csv(out)


def svm(train, new, out):
    svm_predict(svm_train(train, None), new, out)


def _sentence_vectors(texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts.tolist())


def sentence_train(train, model):
    from sklearn.linear_model import LogisticRegression

    rows = pd.read_csv(train)
    fitted = LogisticRegression(C=30, max_iter=500).fit(_sentence_vectors(rows.text), rows.label)
    Path(model).write_bytes(pickle.dumps(fitted))


def sentence_predict(model, new, out):
    fitted = pickle.loads(Path(model).read_bytes())
    rows = pd.read_csv(new, keep_default_na=False)
    rows.assign(label=fitted.predict(_sentence_vectors(rows.text))).to_csv(out)


def _one_line(texts):
    return texts.str.lower().str.replace(r"\W+", " ", regex=True)


def fasttext_train(train, model):
    """With word pairs, and the epochs and rate of its tutorial: its defaults underfit."""
    import fasttext

    rows, lines = pd.read_csv(train).sample(frac=1, random_state=0), Path(f"{train}.lines")
    lines.write_text("\n".join("__label__" + rows.label + " " + _one_line(rows.text)))
    fitted = fasttext.train_supervised(
        str(lines), epoch=25, lr=1.0, wordNgrams=2, thread=2, verbose=0
    )
    if model:
        fitted.save_model(model)
    return fitted


def fasttext_predict(model, new, out):
    import fasttext

    fitted = fasttext.load_model(model) if isinstance(model, str) else model
    rows = pd.read_csv(new, keep_default_na=False)
    labels = fitted.predict(_one_line(rows.text).tolist())[0]
    rows.assign(label=[own[0].removeprefix("__label__") for own in labels]).to_csv(out)


def fasttext(train, new, out):
    fasttext_predict(fasttext_train(train, None), new, out)


def fasttext_rankings(train, test, classes, path):
    """The five best classes of each test text, under each of its ordinary settings."""
    import fasttext

    train = train.sample(frac=1, random_state=0)
    tags = [" ".join(f"__label__{classes.index(x)}" for x in own) for own in train.label]
    path.write_text("\n".join(map(" ".join, zip(tags, _one_line(train.text), strict=True))))
    for loss in ("ova", "softmax"):
        for grams in (1, 2):
            model = fasttext.train_supervised(
                str(path), epoch=50, lr=0.5, wordNgrams=grams, loss=loss, thread=2, verbose=0
            )
            found = model.predict(_one_line(test.text).tolist(), k=5)[0]
            yield [[int(x.removeprefix("__label__")) for x in own] for own in found]


def nmf(docs, out):
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    rows = pd.read_csv(docs)
    words = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(rows.text)
    rows.assign(group=NMF(20).fit_transform(words).argmax(axis=1)).to_csv(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

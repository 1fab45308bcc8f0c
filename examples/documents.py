"""From a folder of text files to topics, named by their words: python documents.py folder"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

from subspan import SubspaceClustering, plot

files = sorted(Path(sys.argv[1]).rglob("*.txt"))
counter = CountVectorizer(input="filename", decode_error="replace", stop_words="english", min_df=2)
model = SubspaceClustering("auto", random_state=0).fit(counter.fit_transform(files))
topics = model.top_features(4, feature_names=counter.get_feature_names_out())
print(*(", ".join(words) for words in topics), sep="\n")
plot.scatter(model, names=topics).figure.savefig("documents.png")

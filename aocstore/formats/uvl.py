"""Feature models in files."""

from aocstore.analysis.features.model import FeatureModel, feature_model
from aocstore.context import ContextSource
from aocstore.formats.io.decoding import FilePath
from aocstore.formats.io.saving import save
from aocstore.support.validation import check_path


def write_feature_model(model: FeatureModel | ContextSource, path: FilePath) -> None:
    """Write a feature model as UVL. The file is replaced whole or not at all.

    A final .gz packs the file, and "-" is standard output. A context or a store stands for its
    `feature_model`.
    """
    check_path(path)
    save([(model if isinstance(model, FeatureModel) else feature_model(model)).uvl], path)

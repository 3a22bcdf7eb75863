"""The engines behind the clarification loop. Importing this loads no model and no heavy library."""

from clarifystl_models.engines.base import Engine, Request
from clarifystl_models.engines.config import (
    ENGINE_NAMES,
    ConfigError,
    EngineConfig,
    add_engine_arguments,
    config_from_arguments,
    load_config,
)
from clarifystl_models.engines.factory import Engines
from clarifystl_models.engines.job import CancelledError, EngineError, Job

__all__ = [
    "ENGINE_NAMES",
    "CancelledError",
    "ConfigError",
    "Engine",
    "EngineConfig",
    "EngineError",
    "Engines",
    "Job",
    "Request",
    "add_engine_arguments",
    "config_from_arguments",
    "load_config",
]

"""Markov chains, diffusion's forward process, and small models that reverse it, in NumPy."""

from .api import (
    ddim_step,
    eps_from_score,
    eps_from_v,
    eps_from_x0,
    noise_matrix,
    p_step,
    predict_x0,
    q_marginal,
    q_posterior,
    q_step,
    score_from_eps,
    symbol_posterior,
    v_target,
    x0_from_eps,
    x0_from_v,
)
from .continuous.dpm_solver import solve_dpmpp_2m
from .continuous.flow_matching import (
    alpha_bar_from_tau,
    flow_denoiser,
    flow_velocity,
    shift_tau,
    tau_from_alpha_bar,
)
from .continuous.flow_schedulers import compute_flow_sigmas
from .continuous.langevin import sample_langevin
from .continuous.ode import (
    alpha_bar_from_sigma,
    edm_sigmas,
    exact_flow,
    sigma_from_alpha_bar,
    sigma_velocity,
)
from .continuous.solvers import euler, heun
from .data.datasets import ring, smiley, two_peaks
from .data.digits import digits
from .data.fashion_mnist import load_fashion_mnist
from .data.mixture import Mixture
from .data.photos import downscale, photograph, spectrum, waves
from .data.reverse_kernel import reverse_kernel, reverse_step_kl
from .data.scaling import standardise
from .diffusion.ddim import ddim, ddim_encode
from .diffusion.ddpm import generate
from .diffusion.forward import chain
from .diffusion.gaussian import Gaussian
from .diffusion.guidance import clipped, guided
from .diffusion.models import Predictor
from .diffusion.schedules import (
    Schedule,
    cosine,
    from_alpha_bars,
    linear,
    quadratic,
    shifted,
    zero_terminal_snr,
)
from .discrete.markov import draw, reverse_matrix, stationary, total_variation
from .discrete.metropolis import create_metropolis_matrix
from .discrete.sums import check_sums, format_sums, list_sums
from .discrete.symbols import corrupt, generate_symbols, steady
from .discrete.unmasking import unmask
from .discrete.words import Words, five_letter_words
from .evaluation.baseline import sample_fitted_gaussian
from .evaluation.likelihood import compute_log_likelihood
from .evaluation.metrics import evaluate_samples
from .iteration import last
from .loading.configs import from_diffusers
from .loading.images import load_image, load_images
from .loading.tables import load_points
from .nn.autoencoder import Autoencoder, train_autoencoder
from .nn.denoiser import Denoiser
from .nn.flow import Flow
from .nn.mlp import Network
from .nn.optimizers import Adam, minimise
from .nn.serialization import load_model, save_model
from .nn.symbol_network import SymbolNetwork, train_symbols
from .nn.training import train, train_flow
from .plotting.plots import curve, histogram, pictures, progress, scatter

__all__ = [
    "Adam",
    "Autoencoder",
    "Denoiser",
    "Flow",
    "Gaussian",
    "Mixture",
    "Network",
    "Predictor",
    "Schedule",
    "SymbolNetwork",
    "Words",
    "alpha_bar_from_sigma",
    "alpha_bar_from_tau",
    "chain",
    "check_sums",
    "clipped",
    "compute_flow_sigmas",
    "compute_log_likelihood",
    "corrupt",
    "cosine",
    "create_metropolis_matrix",
    "curve",
    "ddim",
    "ddim_encode",
    "ddim_step",
    "digits",
    "downscale",
    "draw",
    "edm_sigmas",
    "eps_from_score",
    "eps_from_v",
    "eps_from_x0",
    "euler",
    "evaluate_samples",
    "exact_flow",
    "five_letter_words",
    "flow_denoiser",
    "flow_velocity",
    "format_sums",
    "from_alpha_bars",
    "from_diffusers",
    "generate",
    "generate_symbols",
    "guided",
    "heun",
    "histogram",
    "last",
    "linear",
    "list_sums",
    "load_fashion_mnist",
    "load_image",
    "load_images",
    "load_model",
    "load_points",
    "minimise",
    "noise_matrix",
    "p_step",
    "photograph",
    "pictures",
    "predict_x0",
    "progress",
    "q_marginal",
    "q_posterior",
    "q_step",
    "quadratic",
    "reverse_kernel",
    "reverse_matrix",
    "reverse_step_kl",
    "ring",
    "sample_fitted_gaussian",
    "sample_langevin",
    "save_model",
    "scatter",
    "score_from_eps",
    "shift_tau",
    "shifted",
    "sigma_from_alpha_bar",
    "sigma_velocity",
    "smiley",
    "solve_dpmpp_2m",
    "spectrum",
    "standardise",
    "stationary",
    "steady",
    "symbol_posterior",
    "tau_from_alpha_bar",
    "total_variation",
    "train",
    "train_autoencoder",
    "train_flow",
    "train_symbols",
    "two_peaks",
    "unmask",
    "v_target",
    "waves",
    "x0_from_eps",
    "x0_from_v",
    "zero_terminal_snr",
]

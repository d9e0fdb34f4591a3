# %% [markdown]
# # Картинки на PyTorch
#
# До сих пор все наши сети были полносвязными, а градиенты к ним мы выписывали сами. Для настоящих
# картинок нужны другие архитектуры и автоматическое дифференцирование, но сама диффузия при этом не
# меняется. Сейчас мы напишем и обучим U-Net и трансформер, а потом возьмём чужую готовую модель, и
# все три будут работать с теми же сэмплерами, что и кольцо из точек.
#
# PyTorch в браузере не запускается, поэтому скачайте блокнот по ссылке вверху и откройте его
# [в Colab или у себя](../local.md#блокноты). В Colab всё нужное уже есть, а у себя выполните
# `pip install -U torch diffusers`. Видеокарта не обязательна: на двух ядрах первая сеть учится
# около трёх минут, а вторая — около шести. Картинки на этой странице получены полным прогоном
# блокнота, который делает команда `python -m tests.tools.run_pytorch_lab`.
#
# ## Данные
#
# По умолчанию мы учимся на одежде из Fashion-MNIST. Чтобы взять свои картинки, создайте рядом с
# блокнотом папку `pictures`, а в ней по одной папке на каждый класс, например `pictures/коты` и
# `pictures/собаки`. Если классы не нужны, положите файлы прямо в `pictures`, без папок. Шестую
# часть картинок мы откладываем для оценки, так что всего их должно быть не меньше шестидесяти, а
# чтобы оценке можно было верить, нужна хотя бы тысяча.

# %% id="pytorch-data" requires="diffusers"
from pathlib import Path

import numpy as np
import torch

import lessonlib as ll

SIZE = 28  # сторона картинки, кратна четырём
rng = np.random.default_rng(0)
root = Path("pictures")
if root.is_dir():
    directories = sorted(root.glob("[!._]*/")) or [root]
    print("классы:", *(d.name for d in directories))
    stacks = [ll.load_images(d, SIZE) for d in directories]
    counts = [len(stack) for stack in stacks]
    order = rng.permutation(sum(counts))
    images = np.concatenate(stacks)[order]
    labels = np.repeat(range(len(counts)), counts)[order]
    split = len(images) // 6
    held_out = images[:split]
    images, labels = images[split:], labels[split:]
else:
    images, labels = ll.load_fashion_mnist()
    held_out, _ = ll.load_fashion_mnist(held_out=True)
    images = images.reshape(-1, 28, 28, 1)
    held_out = held_out.reshape(-1, 28, 28, 1)

assert len(held_out) >= 10, "нужно хотя бы 60 картинок"
class_count = int(labels.max()) + 1
_, side, _, channels = images.shape
device = torch.accelerator.current_accelerator(True) or "cpu"
print(len(images), "картинок, считаем на", device)


def to_tensor(x):
    """(N, H, W, C) в NumPy → (N, C, H, W) в PyTorch."""
    x = torch.tensor(x, dtype=torch.float32, device=device)
    return x.permute(0, 3, 1, 2)


def to_array(x):
    return x.permute(0, 2, 3, 1).cpu().numpy()


def show_pictures(x, title, columns=10):
    x = x[..., 0] if x.shape[-1] == 1 else x
    ll.pictures(*x, title=title, columns=columns)


show_pictures(images[:30], "Данные")

# %% [markdown]
# ![Тридцать картинок одежды из обучающей выборки](pytorch/data.png){loading=lazy width=640 height=222}
#
# ## Эмбеддинги времени и класса
#
# Кроме картинки сеть должна знать уровень шума и класс. Оба условия мы превращаем в векторы одной
# длины, эмбеддинги, и складываем. Для класса это просто строка обучаемой таблицы, в которой есть
# лишняя строка «класс не назван»: она понадобится для наведения. А одно число
# $\htmlData{k=abar}{\bar\alpha}$ сначала переводим в угол, косинус которого равен
# $\sqrt{\bar\alpha}$, и берём от него синусы и косинусы разных частот, чтобы близкие уровни было
# легко различить. Функция `SiLU` здесь и дальше — это сглаженный ReLU.

# %% id="pytorch-embedding" requires="diffusers"
from torch import nn
from torch.nn import functional as F

EMBEDDING_DIM = 64


class Embedding(nn.Module):
    def __init__(self):
        super().__init__()
        frequencies = torch.logspace(0, 2, 16)
        self.register_buffer("frequencies", frequencies)
        self.time = nn.Sequential(
            nn.Linear(32, EMBEDDING_DIM),
            nn.SiLU(),
            nn.Linear(EMBEDDING_DIM, EMBEDDING_DIM),
        )
        self.label = nn.Embedding(class_count + 1, EMBEDDING_DIM)

    def forward(self, alpha_bar, label):
        angle = alpha_bar.sqrt().acos()
        phases = angle[:, None] * self.frequencies
        waves = torch.cat([phases.sin(), phases.cos()], 1)
        return F.silu(self.time(waves) + self.label(label))


# %% [markdown]
# ## U-Net
#
# Свёртка смотрит только на соседние пиксели, а чтобы нарисовать рукав, нужно знать, что рисуется
# рубашка. Поэтому U-Net дважды уменьшает картинку вдвое, и на самом нижнем уровне несколько свёрток
# уже охватывают её целиком. Мелкие детали при этом теряются, так что на обратном пути к каждому
# уровню прибавляется то, что было на нём по дороге вниз. Эти перемычки называют skip-связями.
#
# Уменьшает картинку свёртка с шагом `stride=2`, а увеличивает обратная к ней по форме
# `ConvTranspose2d`. Между ними стоят остаточные блоки, каждый из которых лишь прибавляет поправку к
# своему входу. Внутри блока `GroupNorm` приводит каналы к единичной дисперсии, после чего эмбеддинг
# задаёт им масштаб и сдвиг: так условие доходит до каждого слоя.


# %% id="pytorch-unet" requires="diffusers"
class ResidualBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        self.norm = nn.GroupNorm(4, width)
        self.condition = nn.Linear(EMBEDDING_DIM, 2 * width)

    def forward(self, x, embedding):
        condition = self.condition(embedding)
        scale, shift = condition[..., None, None].chunk(2, 1)
        h = self.norm(self.first(F.silu(x)))
        h = F.silu(h * (1 + scale) + shift)
        return x + self.second(h)


class UNet(nn.Module):
    def __init__(self, width=16):
        super().__init__()
        w1, w2, w3 = width, 2 * width, 4 * width
        self.embedding = Embedding()
        self.stem = nn.Conv2d(channels, w1, 3, padding=1)
        self.down1 = nn.Conv2d(w1, w2, 2, stride=2)
        self.down2 = nn.Conv2d(w2, w3, 2, stride=2)
        self.up2 = nn.ConvTranspose2d(w3, w2, 2, stride=2)
        self.up1 = nn.ConvTranspose2d(w2, w1, 2, stride=2)
        self.head = nn.Conv2d(w1, channels, 3, padding=1)
        widths = [w2, w3, w3, w2, w1]
        self.blocks = nn.ModuleList(map(ResidualBlock, widths))

    def forward(self, xt, alpha_bar, label):
        e = self.embedding(alpha_bar, label)
        full = self.stem(xt)
        half = self.blocks[0](self.down1(full), e)
        h = self.blocks[1](self.down2(half), e)
        h = self.blocks[2](h, e)
        h = self.blocks[3](self.up2(h) + half, e)
        h = self.blocks[4](self.up1(h) + full, e)
        return self.head(h)


# %% [markdown]
# ## Обучение
#
# Потери те же, что в [уроке 060](../lessons/060-eps-x0-score.md): зашумляем батч и просим сеть
# предсказать $v$. У каждой десятой картинки мы прячем класс, чтобы одна сеть выучила и условную, и
# безусловную модель. Градиенты теперь считает `backward()`, а чтобы неудачный батч не испортил
# веса, мы ограничиваем их норму и первые шаги делаем короче. Кроме того, появляются две детали, без
# которых не обходится ни одно долгое обучение.
#
# Первая — экспоненциальное скользящее среднее весов, EMA. Каждый батч толкает веса в свою сторону,
# и они дрожат около хорошего решения. Усреднённая копия это дрожание гасит, поэтому сэмплировать мы
# будем из неё.
#
# Вторая — контрольная точка, или чекпойнт. В нём лежат обе копии весов, состояние оптимизатора и
# номер шага. Если прервать ячейку и запустить её снова, обучение пойдёт дальше, а если увеличить
# `steps`, сеть доучится. В имя файла входит хеш данных, настроек, размеров слоёв и методов
# `forward`, так что после их правки обучение начнётся заново, а прежние веса останутся в папке
# `checkpoints`. Если вы изменили только начальные значения весов, удалите чекпойнт сами.

# %% id="pytorch-train" requires="diffusers"
import copy
import inspect
import zlib

BATCH_SIZE, SAVE_EVERY = 32, 200
schedule = ll.cosine(1000)
data = to_tensor(images)
data_labels = torch.tensor(labels, device=device)


def compute_loss(net):
    rows = torch.randint(len(data), (BATCH_SIZE,))
    t = torch.randint(1, schedule.T + 1, (BATCH_SIZE,))
    hidden = torch.rand(BATCH_SIZE, device=device) < 0.1
    label = torch.where(hidden, class_count, data_labels[rows])

    x0 = data[rows]
    eps = torch.randn_like(x0)
    alpha_bar = x0.new_tensor(schedule.alpha_bar(t.numpy()))
    signal = alpha_bar.sqrt().view(-1, 1, 1, 1)
    noise = (1 - alpha_bar).sqrt().view(-1, 1, 1, 1)
    xt = signal * x0 + noise * eps
    v = signal * eps - noise * x0
    return F.mse_loss(net(xt, alpha_bar, label), v)


def get_checkpoint_path(net, lr):
    functions = [part.forward for part in net.modules()]
    code = [*map(inspect.getsource, [compute_loss, *functions])]
    settings = repr([net, code, lr, BATCH_SIZE]).encode()
    arrays = [images, labels, schedule.betas]
    content = b"".join(array.tobytes() for array in arrays)
    fingerprint = zlib.crc32(content + settings)
    name = f"{type(net).__name__}-{fingerprint:08x}.pt"
    Path("checkpoints").mkdir(exist_ok=True)
    return Path("checkpoints", name)


def train_network(net, steps, lr=0.003):
    """Возвращает EMA-копию сети."""
    net = net.to(device)
    ema = copy.deepcopy(net).requires_grad_(False)
    adam = torch.optim.Adam(net.parameters(), fused=True)
    parts = {"net": net, "ema": ema, "adam": adam}

    path, start = get_checkpoint_path(net, lr), 0
    if path.exists():
        saved = torch.load(path, map_location=device)
        start = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        print("уже сделано шагов:", start)

    for step in ll.progress(range(start + 1, steps + 1)):
        torch.manual_seed(step)  # батч зависит только от шага
        warmup = min(step / 50, 1)
        adam.param_groups[0]["lr"] = lr * warmup
        adam.zero_grad()
        compute_loss(net).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1)
        adam.step()

        # Среднее помнит последнюю десятую часть шагов.
        pairs = zip(ema.parameters(), net.parameters(), strict=True)
        for average, weight in pairs:
            average.lerp_(weight.detach(), 10 / (step + 9))

        if step % SAVE_EVERY == 0 or step == steps:
            saved = {n: p.state_dict() for n, p in parts.items()}
            temporary = path.with_suffix(".tmp")
            torch.save(saved | {"step": step}, temporary)
            temporary.replace(path)  # файл всегда целый
    return ema


torch.manual_seed(0)
unet = train_network(UNet(), steps=3000)

# %% [markdown]
# ## Сэмплирование
#
# Сэмплерам курса всё равно, что внутри модели: им нужна функция от `xt` и `alpha_bar`. Значит,
# достаточно перевести массивы в тензоры и обратно, а наведение и обрезку взять готовыми из
# [урока 110](../lessons/110-digits.md). Там же мы видели, что двадцать шагов DDIM теряют часть
# разнообразия, поэтому сэмплером будет DPM-Solver++ из [урока 120](../lessons/120-few-steps.md):
# сеть он вызывает столько же раз, а ошибается меньше. Как и метод Хойна, он идёт по сетке уровней
# $\sigma$ и начинает с шума, умноженного на наибольший из них. В каждом столбце ниже задан свой
# класс.

# %% id="pytorch-sample" requires="diffusers"
SAMPLING_STEPS = 20


def wrap_network(net, label):
    label = torch.tensor(label, device=device)

    @torch.no_grad()
    def predict_v(xt, alpha_bar):
        x = to_tensor(xt)
        level = x.new_full((len(x),), alpha_bar)
        return to_array(net(x, level, label))

    return ll.Predictor(predict_v, "v")


def sample_pictures(net, count, gamma):
    label = np.arange(count) % class_count
    model = wrap_network(net, label)
    if gamma != 1:
        hidden = np.full(count, class_count)
        model = ll.guided(model, wrap_network(net, hidden), gamma)
    shape = (count, side, side, channels)
    noise = np.random.default_rng(1).standard_normal(shape)
    sigmas = ll.edm_sigmas(SAMPLING_STEPS)
    y = sigmas[0] * noise
    return ll.last(ll.solve_dpmpp_2m(ll.clipped(model), y, sigmas))


def show_samples(net, title):
    columns = class_count * max(10 // class_count, 1)
    show_pictures(sample_pictures(net, 4 * columns, gamma=2), title, columns)


show_samples(unet, "U-Net")

# %% [markdown]
# ![Сорок картинок, которые нарисовала U-Net: по столбцу на каждый класс одежды](pytorch/sample.png){loading=lazy width=640 height=286}
#
# ## DiT
#
# Большинство нынешних моделей построено не на свёртках, а на трансформере. Diffusion Transformer,
# или DiT, режет картинку на квадратики, патчи, и обращается с ними как со словами в тексте: каждый
# патч становится вектором, а механизм внимания даёт ему посмотреть сразу на все остальные. О том,
# какие патчи соседние, внимание ничего не знает, поэтому к каждому прибавляется обучаемый эмбеддинг
# его позиции. Начальными значениями для него служат плавные волны по сетке патчей, так что у
# соседей эмбеддинги с самого начала похожи.
#
# Условие снова задаёт масштаб и сдвиг, а ещё множитель, с которым ветвь блока прибавляется к его
# входу. Сначала все эти числа равны нулю, и блок ничего не меняет. Этот приём называется
# adaLN-Zero; нулями мы заполняем и веса выходного слоя. Функции обучения и сэмплирования остаются
# прежними, только шагов обучения будет вдвое больше: при равном числе шагов наш DiT ещё
# уступает U-Net.


# %% id="pytorch-dit" requires="diffusers"
class TransformerBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.attention = nn.MultiheadAttention(width, 4, batch_first=True)
        self.mlp = nn.Sequential(
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
        )
        self.condition = nn.Linear(EMBEDDING_DIM, 6 * width)
        nn.init.zeros_(self.condition.weight)
        nn.init.zeros_(self.condition.bias)

    def forward(self, x, embedding):
        parts = self.condition(embedding)[:, None].chunk(6, 2)
        scale, shift, gate = parts[:3]
        h = self.norm(x) * (1 + scale) + shift
        h, _ = self.attention(h, h, h, need_weights=False)
        x = x + gate * h
        scale, shift, gate = parts[3:]
        h = self.norm(x) * (1 + scale) + shift
        return x + gate * self.mlp(h)


class DiT(nn.Module):
    def __init__(self, width=80, depth=4, patch=4):
        super().__init__()
        self.embedding = Embedding()
        self.stem = nn.Conv2d(channels, width, patch, patch)
        self.head = nn.ConvTranspose2d(width, channels, patch, patch)
        nn.init.zeros_(self.head.weight)
        self.grid = (side // patch, side // patch)
        axis = torch.arange(0, side, patch) / side
        centres = torch.cartesian_prod(axis, axis)
        phases = centres @ (6 * torch.randn(2, width))
        phases += 2 * torch.pi * torch.rand(width)
        self.position = nn.Parameter(0.6 * phases.cos())
        blocks = [TransformerBlock(width) for _ in range(depth)]
        self.blocks = nn.ModuleList(blocks)
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.condition = nn.Linear(EMBEDDING_DIM, 2 * width)

    def forward(self, xt, alpha_bar, label):
        e = self.embedding(alpha_bar, label)
        tokens = self.stem(xt).flatten(2).mT + self.position
        for block in self.blocks:
            tokens = block(tokens, e)
        scale, shift = self.condition(e)[:, None].chunk(2, 2)
        tokens = self.norm(tokens) * (1 + scale) + shift
        return self.head(tokens.mT.unflatten(2, self.grid))


torch.manual_seed(0)
dit = train_network(DiT(), steps=6000)
show_samples(dit, "DiT")

# %% [markdown]
# ![Сорок картинок, которые нарисовал DiT: по столбцу на каждый класс одежды](pytorch/dit.png){loading=lazy width=640 height=286}
#
# ## Кто лучше
#
# На глаз две сети сравнить трудно, поэтому спросим классификатор из `evaluate_samples`: чем ближе
# его AUC к половине, тем хуже он отличает сэмплы от отложенных картинок. Рядом поставим простейшую
# модель, одну гауссиану на класс, — как есть и с пикселями, обрезанными до допустимых значений.

# %% id="pytorch-evaluate" requires="diffusers"
SAMPLE_COUNT = 1000
gaussian = ll.sample_fitted_gaussian(images, SAMPLE_COUNT, rng, labels=labels)
candidates = {
    "гауссиана": gaussian,
    "с обрезкой": gaussian.clip(-1, 1),
    "U-Net": sample_pictures(unet, SAMPLE_COUNT, gamma=1),
    "DiT": sample_pictures(dit, SAMPLE_COUNT, gamma=1),
}
results, lines = {}, []
for name, samples in candidates.items():
    result = ll.evaluate_samples(samples, held_out, images)
    results[name] = result
    line = f"{name}: AUC {result.auc:.2f}, precision {result.precision:.0%}"
    lines.append(f"{line}, копий {result.copy_rate:.0%}")
rows = [samples[:10].clip(-1, 1) for samples in candidates.values()]
show_pictures(np.concatenate(rows), "\n".join(lines))

# %% [markdown]
# ![По десять сэмплов двух гауссиан, U-Net и DiT, а над ними их метрики](pytorch/evaluate.png){loading=lazy width=640 height=376}
#
# Первые два ряда одинаковы, потому что для показа мы обрезаем все сэмплы. В нашем прогоне AUC у
# обеих сетей гораздо ниже, чем у обрезанной гауссианы. Гауссиану без обрезки они тоже обошли, но
# лишь на столько, на сколько AUC колеблется от выборки к выборке: этот классификатор смотрит на
# расстояния между картинками и ряби почти не замечает, а разброс у гауссианы верный по построению.
# Выдаёт её низкий precision. Как и в
# [уроке 140](../lessons/140-evaluation.md), одной метрикой не обойтись, а несколько минут обучения
# дают узнаваемые вещи, но ещё не хорошую модель.
#
# ## Готовая модель
#
# Теперь возьмём сеть, которую учили авторы DDPM: `google/ddpm-cifar10-32` рисует цветные картинки
# 32×32. При первом запуске она скачается с Hugging Face, это около 140 МБ. Эта сеть предсказывает
# $\varepsilon$ и ждёт на входе не $\bar\alpha$, а номер шага, причём
# [считает шаги с нуля](../diffusers.md#сдвиг-на-единицу). Поэтому обёртка ищет номер по её же
# расписанию, которое мы читаем из настроек модели.

# %% id="pytorch-pretrained" requires="diffusers"
from diffusers import DDIMScheduler, UNet2DModel

NAME, PICTURE_COUNT = "google/ddpm-cifar10-32", 8
pretrained = UNet2DModel.from_pretrained(NAME, low_cpu_mem_usage=False)
pretrained.to(device)
config = DDIMScheduler.load_config(NAME)
cifar_schedule = ll.from_diffusers(config)
indices = np.arange(cifar_schedule.T)
alpha_bars = cifar_schedule.alpha_bar(indices + 1)


@torch.no_grad()
def predict_eps(xt, alpha_bar):
    x = to_tensor(xt)
    index = np.interp(-alpha_bar, -alpha_bars, indices)
    return to_array(pretrained(x, x.new_tensor(index)).sample)


cifar = ll.clipped(predict_eps)
times = np.linspace(0, cifar_schedule.T, SAMPLING_STEPS + 1)
short = cifar_schedule.respace(times[1:].round().astype(int))
noise = rng.standard_normal((PICTURE_COUNT, 32, 32, 3))
ours = ll.last(ll.ddim(short, cifar, noise))
show_pictures(ours, NAME, columns=4)

# %% [markdown]
# ![Восемь цветных картинок готовой модели](pytorch/pretrained.png){loading=lazy width=640 height=350}
#
# Это сделал тот самый `ddim`, который мы написали в [уроке 070](../lessons/070-ddim.md). Проверим,
# что diffusers из того же шума получает то же самое. Настройка `"trailing"` выбирает наши шаги, а
# `use_clipped_model_output` пересчитывает $\varepsilon$ после обрезки, как это делает `clipped`.

# %% id="pytorch-compare" requires="diffusers"
scheduler = DDIMScheduler.from_config(config, timestep_spacing="trailing")
scheduler.set_timesteps(SAMPLING_STEPS)
x = to_tensor(noise[:2])
with torch.no_grad():
    for index in scheduler.timesteps:
        eps = pretrained(x, index).sample
        x = scheduler.step(eps, index, x, use_clipped_model_output=True).prev_sample

difference = abs(to_array(x) - ours[:2]).max()
print(f"наибольшее расхождение: {difference:.0e}")

# %% [markdown]
# На процессоре расхождение остаётся на уровне ошибок округления. На видеокарте оно больше, потому
# что свёртки там по умолчанию считаются с пониженной точностью.
#
# ## Своя фотография
#
# Положите рядом с блокнотом фотографию с именем `photo` и любым расширением; если её нет, код
# возьмёт первую из только что нарисованных картинок. Фотографию мы уменьшим до 32×32. Модель видела
# самолёты, машины, корабли и животных, поэтому кот подойдёт ей лучше, чем портрет.
#
# Сначала сделаем img2img: зашумим фотографию
# до промежуточного шага и пройдём оттуда назад. Чем больше `strength`, тем меньше останется от
# оригинала.

# %% id="pytorch-img2img" requires="diffusers"
paths = sorted(Path().glob("photo.*"))
photo = ll.load_image(paths[0], 32) if paths else ours[0]
photo = np.broadcast_to(np.atleast_3d(photo), (1, 32, 32, 3))


def edit_picture(x0, strength):
    t = max(round(strength * short.T), 1)
    xt = ll.q_marginal(short, x0, t).sample(rng)
    remaining = short.respace(range(1, t + 1))
    steps = ll.ddim(remaining, cifar, xt, allow_signal=True)
    return ll.last(steps)


edits = [edit_picture(photo, s) for s in (0.1, 0.2, 0.35)]
show_pictures(np.concatenate([photo, *edits]), "strength: 0, 0.1, 0.2, 0.35", 4)

# %% [markdown]
# ![Исходная картинка и три её правки, всё более далёкие от неё](pytorch/img2img.png){loading=lazy width=640 height=190}
#
# Теперь сотрём нижний правый угол и попросим модель дорисовать его. Как в
# [уроке 130](../lessons/130-editing.md), на каждом шаге мы заменяем известные пиксели настоящими.
# Это лишь приближение к условному распределению, поэтому сравним его с ресэмплингом, при котором
# каждый шаг повторяется несколько раз и у модели есть время согласовать угол с остальным.

# %% id="pytorch-inpaint" requires="diffusers"
known = np.ones((32, 32, 1), bool)
known[14:, 14:] = False


def inpaint(repeats):
    x = rng.standard_normal(photo.shape)
    for t in range(short.T, 0, -1):
        for _ in range(repeats):
            x0 = cifar.x0(x, short.alpha_bar(t))
            x0 = np.where(known, photo, x0)
            previous = ll.q_posterior(short, x, x0, t).sample(rng)
            x = ll.q_step(short, previous, t).sample(rng)
        x = previous
    return x


erased = np.where(known, photo, 0)
filled = np.concatenate([inpaint(repeats) for repeats in (1, 5)])
title = "Исходная, стёртая, замена, ресэмплинг"
show_pictures(np.concatenate([photo, erased, filled]), title, 4)

# %% [markdown]
# ![Исходная картинка, она же со стёртым углом и два варианта дорисовки](pytorch/inpaint.png){loading=lazy width=640 height=190}
#
# ## Что попробовать
#
# 1. Уберите усреднение: верните из `train_network` не `ema`, а `net`. Учить заново не придётся,
#    потому что в чекпойнте есть обе копии. Как изменится AUC?
# 2. Уберите из U-Net skip-связи, то есть слагаемые `half` и `full`, и обучите её заново. Какая из
#    метрик пострадает сильнее?
# 3. Нарисуйте одни и те же вещи с `gamma`, равным 1, 2 и 5. Что происходит с разнообразием внутри
#    столбца?
# 4. Удвойте `steps` у обеих сетей. Какая выиграла от этого больше?
# 5. Обучите U-Net на паре сотен своих картинок и следите за долей копий, пока растёт `steps`.
#    Когда сеть начинает повторять обучающую выборку?

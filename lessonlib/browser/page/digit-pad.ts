// An 8×8 pixel editor for a sketch in an example's code. The code is its only state, so the
// drawing is stored, reset, copied and exported to the notebook like any other edit.
import type { Code } from "./code.ts";
import { createElement, queryAll, queryElement } from "./dom.ts";
import { StrokeTracker } from "./pointer.ts";

const SIDE = 8;
const SKETCH = /^[-.+*#?]{8}(?:\n[-.+*#?]{8}){7}$/m;
const UNKNOWN = "?";
const SYMBOL_NAMES: Record<string, string> = { ".": "бумага", "#": "чернила", "?": "стёрто" };
const ARROWS: Record<string, [row: number, column: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const clampToGrid = (coordinate: number) => Math.min(SIDE - 1, Math.max(0, coordinate));

class DigitPad {
  private grid: HTMLElement;
  private cells: HTMLButtonElement[];
  private symbols = ""; // one per cell; empty if the code has no valid sketch
  private undoStack: string[] = [];
  private stroke?: { symbols: string[]; x: number; y: number };
  private tracker: StrokeTracker;

  constructor(private root: HTMLElement, example: HTMLElement, private code: Code) {
    this.grid = queryElement(".pixels", root);
    this.cells = Array.from({ length: SIDE * SIDE }, (_, index) => this.createCell(index));
    this.grid.append(...this.cells);
    this.tracker = new StrokeTracker(this.grid, {
      onStart: (event) => this.startStroke(event),
      onMove: (event) => this.extendStroke(event),
      onEnd: () => this.endStroke(),
      onModeChange: () => this.render(),
    });

    const presets: string[] = JSON.parse(root.dataset.presets!);
    let presetIndex = 0;
    this.getButton("next").onclick = () => this.commit(presets[presetIndex++ % presets.length]);
    this.getButton("clear").onclick = () => this.commit(UNKNOWN.repeat(SIDE * SIDE));
    this.getButton("undo").onclick = () => this.write(this.undoStack.pop()!);

    queryElement(":scope > .toolbar", example).before(root);
    example.addEventListener("codechange", () => this.read());
    this.read();
  }

  private createCell(index: number) {
    const cell = createElement("button");
    cell.type = "button";
    cell.tabIndex = index ? -1 : 0;
    cell.onfocus = () => this.cells.forEach((other) => other.tabIndex = other === cell ? 0 : -1);
    // Only the keyboard and assistive technology click with `detail` 0.
    cell.onclick = ({ detail }) => {
      if (!detail) this.commit([...this.symbols].with(index, this.getTool()).join(""));
    };
    cell.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [rowStep, columnStep] = ARROWS[event.key];
      const row = clampToGrid(Math.floor(index / SIDE) + rowStep);
      this.cells[row * SIDE + clampToGrid(index % SIDE + columnStep)].focus();
    };
    return cell;
  }

  private startStroke(event: PointerEvent) {
    if (!this.symbols) return;
    this.stroke = { symbols: [...this.symbols], x: event.clientX, y: event.clientY };
    this.extendStroke(event);
  }

  private endStroke() {
    if (this.stroke) this.commit(this.stroke.symbols.join(""));
    this.stroke = undefined;
    this.render();
  }

  /** Paints every cell on the way from the previous pointer position, at any pointer speed. */
  private extendStroke({ clientX, clientY }: PointerEvent) {
    if (!this.stroke) return;
    const { symbols, x, y } = this.stroke;
    const { left, top, width } = this.grid.getBoundingClientRect();
    const pointCount = 1 + Math.ceil(Math.hypot(clientX - x, clientY - y));
    for (let point = 1; point <= pointCount; point++) {
      const fraction = point / pointCount;
      const column = Math.floor((x + fraction * (clientX - x) - left) / width * SIDE);
      const row = Math.floor((y + fraction * (clientY - y) - top) / width * SIDE);
      if (column === clampToGrid(column) && row === clampToGrid(row)) {
        symbols[row * SIDE + column] = this.getTool();
      }
    }
    this.stroke = { symbols, x: clientX, y: clientY };
    this.render();
  }

  private read() {
    const symbols = this.code.text.match(SKETCH)?.[0].replaceAll("\n", "") ?? "";
    if (symbols !== this.symbols) this.undoStack = []; // changed in the editor or in another tab
    this.symbols = symbols;
    this.render();
  }

  private commit(symbols: string) {
    if (symbols === this.symbols) return;
    this.undoStack.push(this.symbols);
    this.write(symbols);
  }

  private write(symbols: string) {
    this.symbols = symbols;
    this.code.overwrite(this.code.text.replace(SKETCH, symbols.match(/.{8}/g)!.join("\n")));
  }

  private render() {
    this.cells.forEach((cell, index) => {
      const symbol = (this.stroke?.symbols ?? this.symbols)[index] ?? UNKNOWN;
      const position = `строка ${Math.floor(index / SIDE) + 1}, столбец ${index % SIDE + 1}`;
      cell.dataset.symbol = symbol;
      cell.ariaLabel = `${position}: ${SYMBOL_NAMES[symbol] ?? "серый"}`;
    });
    for (const button of queryAll<HTMLButtonElement>("button", this.root)) {
      button.disabled = button.name === "undo" ? !this.undoStack.length : !this.symbols;
    }
    const hint = queryElement(".pad-hint", this.root);
    if (hint.textContent !== this.getHint()) hint.textContent = this.getHint();
  }

  private getHint() {
    if (!this.symbols) return "В коде нет рисунка: нужны 8 строк по 8 знаков из набора .-+*#?";
    if (!matchMedia("(any-pointer: coarse)").matches) {
      return "Рисуйте мышью или стрелками и пробелом.";
    }
    return this.tracker.acceptsTouch ? "Рисуйте пальцем." : "Коснитесь поля, чтобы начать.";
  }

  private getTool() {
    return queryElement<HTMLInputElement>("input:checked", this.root).value;
  }

  private getButton(name: string) {
    return queryElement<HTMLButtonElement>(`[name=${name}]`, this.root);
  }
}

export function setUpDigitPads(codes: Map<string, Code>) {
  for (const root of queryAll("[data-digit-pad]")) {
    const id = root.dataset.digitPad!;
    new DigitPad(root, queryElement(`[data-example="${CSS.escape(id)}"]`), codes.get(id)!);
  }
}

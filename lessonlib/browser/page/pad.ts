// Points drawn on a canvas, or a table from the device. A lab's code reads either as one file.
import { queryElement, setStatus } from "./dom.ts";
import { downloadFile, onFileSelected } from "./files.ts";
import { warmUp } from "./python.ts";
import { StoredRecord } from "./storage.ts";
import { type Point, StrokeCanvas } from "./strokes.ts";

const FILE_NAME = "points.csv";
const CSV_HEADER = "x,y";
const MAX_POINTS = 20_000;
const MAX_MEGABYTES = 20;

function parseCsv(csv: string): Point[] {
  const rows = csv.split("\n").slice(1, MAX_POINTS + 1).map((row) => row.split(","));
  return rows.map(([x, y]): Point => [+x, +y]).filter(([x, y]) => isFinite(x + y));
}

function formatCsv(points: Point[]): string {
  const rows = points.map((point) => point.map((value) => value.toFixed(2)).join(","));
  return rows.length ? [CSV_HEADER, ...rows].join("\n") : "";
}

export class Pad {
  private canvas: StrokeCanvas;
  private record = new StoredRecord("draft", FILE_NAME);
  private selectedFile?: { name: string; content: Blob; timestamp: number };
  private csv = ""; // the finished strokes
  private undoStack: string[] = []; // earlier values of `csv`

  constructor(private root: HTMLElement, private onChange: () => void) {
    this.canvas = new StrokeCanvas(queryElement("canvas", root), MAX_POINTS, {
      onEnd: () => {
        this.commit(formatCsv(this.canvas.points));
        warmUp();
      },
      onModeChange: () => this.render(),
    });
    onFileSelected(this.getButton("choose"), (file) => this.selectFile(file));
    this.getButton("save").onclick = () => downloadFile(FILE_NAME, this.csv, "text/csv");
    this.getButton("clear").onclick = () => this.clear();
    this.getButton("undo").onclick = () => this.save(this.undoStack.pop()!);
  }

  /** Changes whenever the file does; empty when there is no file. */
  get revision(): string {
    return this.selectedFile ? String(this.selectedFile.timestamp) : this.csv;
  }

  get files(): Record<string, Blob> {
    return this.revision ? { [FILE_NAME]: this.selectedFile?.content ?? new Blob([this.csv]) } : {};
  }

  /** Tells a reader who downloads the notebook how to keep these points. */
  get reminder(): string {
    if (!this.revision) return "";
    const instruction = this.selectedFile
      ? `Положите рядом с ним свой файл под именем ${FILE_NAME}.`
      : `Нажмите «${this.getButton("save").textContent}» под рисунком ` +
        `и положите файл ${FILE_NAME} рядом с блокнотом.`;
    return `Ваши точки в блокнот не входят. ${instruction}`;
  }

  /** Renders the stored drawing, now and whenever another tab changes it. */
  subscribe() {
    this.record.subscribe(this.root, () => {
      const { text = "", error } = this.record.read();
      if (text !== this.csv) this.undoStack = []; // undo must not erase another tab's strokes
      this.csv = text;
      this.render(error);
    });
  }

  private commit(csv: string) {
    if (csv !== this.csv) this.undoStack.push(this.csv);
    this.save(csv);
  }

  private save(csv: string) {
    this.csv = csv;
    this.render(this.record.write(csv || undefined));
  }

  private async selectFile(file: File) {
    if (file.size > MAX_MEGABYTES * 1e6) {
      const message = `Файл больше ${MAX_MEGABYTES} МБ.`;
      return setStatus(queryElement(".status", this.root), message, "bad");
    }
    const content = new Blob([await file.arrayBuffer()]);
    this.selectedFile = { name: file.name, content, timestamp: Date.now() };
    this.render();
    warmUp();
  }

  /** Removes the selected file if there is one, and otherwise the drawing. */
  private clear() {
    if (this.selectedFile) {
      this.selectedFile = undefined;
      this.render();
    } else if (this.csv && confirm("Стереть рисунок?")) this.commit("");
  }

  private render(error = "") {
    this.canvas.setPoints(parseCsv(this.csv));
    this.root.classList.toggle("has-file", this.selectedFile !== undefined);
    this.getButton("save").hidden = !this.csv;
    this.getButton("undo").disabled = !this.undoStack.length || this.selectedFile !== undefined;
    setStatus(queryElement(".status", this.root), error || this.describe(), error ? "bad" : "");
    this.onChange();
  }

  private getButton(name: string) {
    return queryElement<HTMLButtonElement>(`[name=${name}]`, this.root);
  }

  private describe() {
    if (this.selectedFile) {
      return `Выбран файл «${this.selectedFile.name}». Код увидит его под именем ${FILE_NAME}, ` +
        "пока страница открыта. Чтобы снова рисовать, " +
        `нажмите «${this.getButton("clear").textContent}».`;
    }
    const needsTap = matchMedia("(any-pointer: coarse)").matches &&
      !this.canvas.tracker.acceptsTouch;
    const hint = needsTap ? "Коснитесь поля, чтобы рисовать пальцем." : "";
    const { length: pointCount } = this.canvas.points;
    if (!pointCount) return hint || "Рисуйте пальцем или мышью.";
    const limit = pointCount >= MAX_POINTS ? " Больше не поместится." : "";
    return `Нарисовано точек: ${pointCount}.${limit} Код увидит их в файле ${FILE_NAME}. ${hint}`;
  }
}

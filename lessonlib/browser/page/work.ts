// Exports and imports the reader's work as one file, documented in docs/authoring/storage.md.
import { loadScript } from "./assets.ts";
import { type Change, ConflictChooser } from "./conflicts.ts";
import { queryElement, setStatus } from "./dom.ts";
import { downloadFile, onFileSelected } from "./files.ts";
import { type RecordKind, StoredRecord } from "./storage.ts";

const FORMAT = "lessonlib-work";
const VERSION = 1;
const MAX_MEGABYTES = 10;
const MAX_RECORDS = 2000;
const SECTIONS: [string, RecordKind][] = [["drafts", "draft"], ["solved", "solved"]];
const INVALID_FILE_MESSAGE = "Это не файл с сохранённой работой, или он повреждён.";

interface WorkFile {
  student?: string;
  changes: Change[];
}

/** The file's content, or an error message if any part of it is invalid. */
async function parseWorkFile(file: File): Promise<WorkFile | string> {
  if (file.size > MAX_MEGABYTES * 1e6) return `Файл больше ${MAX_MEGABYTES} МБ.`;
  const work = await new Response(file).json().catch(() => undefined);
  if (work?.format !== FORMAT) return INVALID_FILE_MESSAGE;
  if (work.version > VERSION) return "Файл сохранён более новой версией курса.";
  if (work.version !== VERSION) return INVALID_FILE_MESSAGE;
  const changes: Change[] = [];
  for (const [section, kind] of SECTIONS) {
    const texts = work[section];
    if (!(texts instanceof Object) || Array.isArray(texts)) return INVALID_FILE_MESSAGE;
    for (const [id, text] of Object.entries(texts)) {
      if (typeof text !== "string") return INVALID_FILE_MESSAGE;
      changes.push({ record: new StoredRecord(kind, id), text });
    }
  }
  if (changes.length > MAX_RECORDS) return `В файле больше ${MAX_RECORDS} записей.`;
  return { student: typeof work.student === "string" ? work.student : undefined, changes };
}

export class WorkPanel {
  private status: HTMLElement;
  private nameField: HTMLInputElement;
  private nameRecord = new StoredRecord("profile", "student");

  constructor(private root: HTMLElement) {
    this.status = queryElement(".status", root);
    this.nameField = queryElement("[name=student]", root);
    this.nameRecord.subscribe(root, () => this.nameField.value = this.nameRecord.read().text ?? "");
    this.nameField.oninput = () => this.saveName();
    queryElement("[name=save]", root).onclick = () => this.exportFile();
    onFileSelected(queryElement("[name=load]", root), (file) => this.importFile(file));
  }

  private saveName() {
    this.nameRecord.write(this.nameField.value || undefined); // the export reads the field itself
  }

  private exportFile() {
    const student = this.nameField.value.trim().replace(/\s+/g, " ") || undefined;
    const work: Record<string, unknown> = { format: FORMAT, version: VERSION, student };
    let savedCount = 0, unreadableCount = 0;
    for (const [section, kind] of SECTIONS) {
      const entries = StoredRecord.list(kind).map((record) => [record.id, record.read().text]);
      const readable = entries.filter(([, text]) => text !== undefined);
      work[section] = Object.fromEntries(readable);
      savedCount += readable.length;
      unreadableCount += entries.length - readable.length;
    }
    const warning = unreadableCount ? ` Не удалось прочитать записей: ${unreadableCount}.` : "";
    if (!savedCount) {
      const message = "Сохранять пока нечего: в этом браузере нет вашей работы.";
      return setStatus(this.status, message + warning);
    }
    const name = `${course.workFileStem}-${new Date().toLocaleDateString("sv")}.json`;
    downloadFile(name, JSON.stringify(work, null, 1), "application/json");
    const message = `Записей в файле ${name}: ${savedCount}.`;
    setStatus(this.status, message + warning, warning ? "bad" : "good");
  }

  private async importFile(file: File) {
    const work = await parseWorkFile(file);
    if (typeof work === "string") {
      return setStatus(this.status, `${work} Ничего не изменилось.`, "bad");
    }
    const titles = new Map(
      await loadScript<[string, string][]>("record-titles.js", "recordTitles").catch(() => []),
    );
    if (work.student && !this.nameField.value) {
      this.nameField.value = work.student.slice(0, this.nameField.maxLength);
      this.saveName();
    }
    const conflictsById = new Map<string, Change[]>();
    const errors: string[] = [];
    let addedCount = 0, unchangedCount = 0;
    for (const change of work.changes) {
      const { record, text } = change, storedText = record.read().text;
      if (storedText === text) unchangedCount++;
      else if (storedText !== undefined) {
        conflictsById.set(record.id, [...conflictsById.get(record.id) ?? [], change]);
      } else {
        const error = record.write(text);
        if (error) errors.push(error);
        else addedCount++;
      }
    }
    const container = queryElement(".conflicts", this.root);
    container.replaceChildren();
    for (const [id, changes] of conflictsById) {
      new ConflictChooser(
        container,
        titles.get(id) ?? "Пример или упражнение",
        changes,
      );
    }
    const sentences = [
      `Добавлено записей: ${addedCount}.`,
      unchangedCount && `Уже были здесь: ${unchangedCount}.`,
      conflictsById.size &&
      `В файле и в этом браузере различаются: ${conflictsById.size}. Выберите ниже, что оставить.`,
      errors.length && `Не удалось добавить: ${errors.length}. ${errors[0]}`,
    ];
    setStatus(this.status, sentences.filter(Boolean).join(" "), errors.length ? "bad" : "good");
  }
}

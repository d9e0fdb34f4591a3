// A canvas that turns pointer strokes into evenly spaced points.
import { type StrokeListener, StrokeTracker } from "./pointer.ts";

export type Point = [x: number, y: number];

const SIDE = 100; // of the canvas, in data units
const POINT_SPACING = 0.5; // along a stroke, at any pointer speed

export class StrokeCanvas {
  points: Point[] = [];
  readonly tracker: StrokeTracker;
  private lastPoint: Point = [0, 0]; // of the stroke in progress

  constructor(
    private canvas: HTMLCanvasElement,
    private maxPoints: number,
    listener: Pick<StrokeListener, "onEnd" | "onModeChange">,
  ) {
    this.tracker = new StrokeTracker(canvas, {
      ...listener,
      onStart: (event) => this.addPoint(this.toDataPoint(event)),
      onMove: (event) => this.extendStroke(this.toDataPoint(event)),
    });
  }

  setPoints(points: Point[]) {
    this.points = points;
    this.canvas.getContext("2d")!.clearRect(0, 0, this.canvas.width, this.canvas.height);
    for (const point of points) this.paintPoint(point);
  }

  private toDataPoint({ clientX, clientY }: PointerEvent): Point {
    const { left, bottom, width, height } = this.canvas.getBoundingClientRect();
    const toUnits = (fraction: number) => SIDE * Math.min(1, Math.max(0, fraction));
    return [toUnits((clientX - left) / width), toUnits((bottom - clientY) / height)];
  }

  private extendStroke([x, y]: Point) {
    while (true) {
      const [lastX, lastY] = this.lastPoint;
      const fraction = POINT_SPACING / Math.hypot(x - lastX, y - lastY);
      if (fraction > 1) return;
      this.addPoint([lastX + fraction * (x - lastX), lastY + fraction * (y - lastY)]);
    }
  }

  private addPoint(point: Point) {
    this.lastPoint = point;
    if (this.points.length >= this.maxPoints) return;
    this.points.push(point);
    this.paintPoint(point);
  }

  private paintPoint([x, y]: Point) {
    const context = this.canvas.getContext("2d")!;
    const scale = this.canvas.width / SIDE;
    context.fillStyle = "#3b7ddd";
    context.beginPath();
    context.arc(x * scale, (SIDE - y) * scale, 4, 0, 2 * Math.PI);
    context.fill();
  }
}

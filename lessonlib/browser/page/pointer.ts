// Strokes on a drawing surface. A swipe scrolls the page, so touch draws only after a tap on the
// surface, and until the next scroll.

export interface StrokeListener {
  onStart(event: PointerEvent): void;
  onMove(event: PointerEvent): void;
  onEnd(): void;
  onModeChange(): void;
}

export class StrokeTracker {
  acceptsTouch = false;
  private isDrawing = false;

  constructor(private surface: HTMLElement, private listener: StrokeListener) {
    surface.onpointerdown = (event) => {
      const canDraw = event.pointerType === "mouse" || this.acceptsTouch;
      if (!canDraw || !event.isPrimary || event.button) return;
      surface.setPointerCapture(event.pointerId);
      this.isDrawing = true;
      listener.onStart(event);
    };
    surface.onpointermove = (event) => event.isPrimary && this.isDrawing && listener.onMove(event);
    // A touch that scrolls ends with `pointercancel`, so this is a tap.
    surface.onpointerup = ({ pointerType }) => pointerType !== "mouse" && this.setTouchMode(true);
    surface.onlostpointercapture = ({ isPrimary }) => {
      if (!isPrimary || !this.isDrawing) return;
      this.isDrawing = false;
      listener.onEnd();
    };
    addEventListener("pointercancel", () => this.isDrawing || this.setTouchMode(false));
  }

  private setTouchMode(acceptsTouch: boolean) {
    if (acceptsTouch === this.acceptsTouch) return;
    this.acceptsTouch = this.surface.classList.toggle("accepts-touch", acceptsTouch);
    this.listener.onModeChange();
  }
}

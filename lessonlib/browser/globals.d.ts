// Build-time values that the plugin inlines in the <head> of every course page.

interface PaletteOption {
  media?: string;
  scheme?: string;
  primary?: string;
  accent?: string;
}

declare const course: {
  version: string;
  storagePrefix: string;
  workFileStem: string;
  palettes: PaletteOption[];
};

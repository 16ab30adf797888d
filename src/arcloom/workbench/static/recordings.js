// Opens recordings that are chosen, or dropped anywhere on the page.

import { Refused, path, send } from "./api.js";
import { toast } from "./shell.js";

export const RECORDINGS = "~";

export const recordingLink = ({ name }) => `#${path("runs", RECORDINGS, name)}`;

/** One file is shown. Several are listed, and each that can't be read gets its own message. */
export async function openFiles(files) {
  const opened = [];
  for (const file of files) {
    const reading = toast(`Reading ${file.name}…`);
    try {
      opened.push(await send("PUT", path("recordings", file.name), file));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      toast(error.message, { bad: true });
    }
    reading.remove();
  }
  if (!opened.length) return;
  const link = files.length > 1 ? "#/" : recordingLink(opened[0]);
  if (location.hash.split("?")[0] === link) dispatchEvent(new Event("hashchange"));
  else location.hash = link;
}

/** Left alone, the browser would leave the workbench and show a dropped file as it is. */
export function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const isFolder = (item) => item.webkitGetAsEntry()?.isDirectory;
    for (const item of items.filter(isFolder)) {
      toast(`${item.getAsFile().name} is a folder. Drop the recordings in it.`, { bad: true });
    }
    openFiles(items.filter((item) => !isFolder(item)).map((item) => item.getAsFile()));
  });
}

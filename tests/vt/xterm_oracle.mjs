// Plays files into @xterm/headless, an emulator that shares nothing with the mirror.
//
// Usage: node xterm_oracle.mjs FOLDER COLUMNS ROWS
// For each NAME.in it writes NAME.out, which describes the terminal with one aspect on each line.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import process from "node:process";

/**
 * The parts of the emulator's interface that are used here. Its own declarations are out of the
 * type checker's reach, as the package is found at run time.
 *
 * @typedef {Record<(typeof INK)[number] | (typeof PAPER)[number], () => number> &
 *   { getChars(): string }} Cell
 * @typedef {{ length: number, isWrapped: boolean, getCell(column: number): Cell,
 *   translateToString(trimRight: boolean): string }} Line
 * @typedef {{ type: string, length: number, baseY: number, cursorX: number, cursorY: number,
 *   getLine(row: number): Line }} Screen
 * @typedef {{ buffer: { active: Screen, normal: Screen }, modes: object,
 *   write(bytes: Uint8Array | string, done: () => void): void,
 *   onData(listener: (reply: string) => void): void,
 *   onTitleChange(listener: (title: string) => void): void }} Terminal
 */

const PAPER = /** @type {const} */ (["getBgColorMode", "getBgColor", "isInverse"]);
const INK = /** @type {const} */ ([
  "getFgColorMode",
  "getFgColor",
  "isBold",
  "isDim",
  "isItalic",
  "isUnderline",
  "isBlink",
  "isInvisible",
  "isStrikethrough",
  "isOverline",
]);
/** Asks for the modes that `Terminal.modes` leaves out, and for the scroll region. */
const QUESTIONS = "\x1b[?25$p\x1b[?1006$p\x1bP$qr\x1b\\";

const require = createRequire(resolve(process.env.DETACH_NODE_PREFIX ?? ".", "index.js"));
/** @type {{ Terminal: new (options: object) => Terminal }} */
const xterm = require("@xterm/headless");

/** @type {(screen: Screen, from: number, to: number) => Line[]} */
const linesOf = (screen, from, to) =>
  Array.from({ length: to - from }, (_, row) => screen.getLine(from + row));

/** @type {(line: Line) => string} */
const textOf = (line) => line.translateToString(true).replace(/ +$/, "");

/**
 * The attributes of each cell, given only where they change.
 * @param {Line} line
 */
function attributesOf(line) {
  const cells = Array.from({ length: line.length }, (_, column) => {
    const cell = line.getCell(column);
    const getters = cell.getChars().trim() === "" ? PAPER : [...PAPER, ...INK];
    return getters.map((getter) => cell[getter]()).join(",");
  });
  return cells.flatMap((cell, i) => (cell === cells[i - 1] ? [] : `${i}:${cell}`)).join(" ");
}

/**
 * @param {Uint8Array} bytes
 * @param {number} cols
 * @param {number} rows
 */
async function describe(bytes, cols, rows) {
  const options = { cols, rows, scrollback: 5000, allowProposedApi: true, logLevel: "off" };
  const terminal = new xterm.Terminal(options);
  let title = "";
  let replies = "";
  terminal.onTitleChange((text) => (title = text));
  terminal.onData((reply) => (replies += reply));
  await new Promise((done) => {
    terminal.write(bytes, () => {});
    terminal.write(QUESTIONS, () => done(undefined));
  });

  const { active, normal } = terminal.buffer;
  const shown = linesOf(active, active.baseY, active.baseY + rows);
  const aspects = {
    screen: shown.map(textOf).join("|").replace(/\|+$/, ""),
    attributes: shown.map(attributesOf).join("|"),
    cursor: `${active.cursorY},${Math.min(active.cursorX, cols - 1)}`,
    scrollback: linesOf(normal, 0, normal.baseY).map(textOf).join("|"),
    modes: JSON.stringify([active.type, terminal.modes, replies]),
    title,
  };
  return Object.entries(aspects).map(([name, value]) => `${name}=${value}\n`);
}

const [folder, columns, rows] = process.argv.slice(2);
for (const name of readdirSync(folder).filter((file) => file.endsWith(".in"))) {
  const lines = await describe(readFileSync(join(folder, name)), Number(columns), Number(rows));
  writeFileSync(join(folder, name.replace(/in$/, "out")), lines.join(""));
}

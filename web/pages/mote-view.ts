/** /static/mote-view.js: the element with three.js inside, for pages that have neither npm nor an import map. */
export * from "../view/element.ts";

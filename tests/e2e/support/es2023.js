// Debian 12's Node 18 lacks these array methods, which the tests and the pages' code use. Newer ones keep their own.
import "core-js/es/array/to-reversed.js";
import "core-js/es/array/to-sorted.js";
import "core-js/es/array/to-spliced.js";
import "core-js/es/array/with.js";
import "core-js/es/typed-array/to-reversed.js";
import "core-js/es/typed-array/to-sorted.js";
import "core-js/es/typed-array/with.js";

// What mpconv wrote into the page, which README.md describes: the facts, and the packed contexts.

/**
 * @typedef {{label: string, figure: string, note: string}} Card
 * @typedef {{name: string, isBytes: boolean, cards: Card[], scale?: number}} Measure
 * @typedef {{severity: string, message: string, count: number, appendix: string[]}} Finding
 * @typedef {{func?: number, name: string, position: string}} Mention
 * @typedef {Mention & {kind: string, fails: boolean, before: number, after: number, beforeText: string,
 *     afterText: string, expectedText: string, size: number, difference: string, ratio: string, contexts: number,
 *     stack: Mention[]}} Change
 * @typedef {{heading: string, list: Change[], unlisted: number}} Changes
 * @typedef {{gate: string, isNormalized: boolean, changes: Changes, excused: Changes, budgets: string[][]}} Diff
 * @typedef {{livesLong: string, diesYoung: string, isSeldomUsed: string, isBusy: string,
 *     hasDiscordantSites: string}} Reasons
 * @typedef {{title: string, noun: string, hasClasses: boolean, isSampled: boolean, findings: Finding[],
 *     measures: Measure[], firstMeasure: string, cards: Card[], head: string[][], reasons?: Reasons, diff?: Diff,
 *     foldedContexts: number}} Facts
 *
 * @typedef {[string, string, string, string, string, number, number, string]} PackedFunction
 * @typedef {{functions: (PackedFunction | null)[], places: ([number, string] | null)[], stacks: number[],
 *     frames: number, columns: number[][], marks: number[], ids: string[], kept: number}} Packed
 *
 * @typedef {{name: string, fullName: string, formerName: string, file: string, module: string, line: number,
 *     owner: number, symbol: string}} Func
 * @typedef {object} Profile Functions, places and contexts are known by their numbers.
 * @property {Func[]} functions
 * @property {Map<string, number>} functionsByName
 * @property {Int32Array} placeFunctions
 * @property {string[]} positions by place
 * @property {Stacks} stacks
 * @property {number[][]} columns each by context
 * @property {number[]} marks
 * @property {string[]} ids
 * @property {number} kept the contexts from this one on are sums of smaller ones
 */

// The owners of a function.
const [OWN_CODE, STANDARD_LIBRARY] = [0, 2];
// The marks of a profile's context, and of a diff's.
const [IS_COLD, IS_HOT, LIVES_LONG, IS_SELDOM_USED, HAS_DISCORDANT_SITES] = [1, 2, 4, 8, 16];
const [HAS_CHANGED, HAS_FLIPPED, IS_RETAINED] = [1, 2, 4];
// Some columns of a heap profile.
const [BYTES, ALLOCATIONS, LIFETIME, DENSITY] = [0, 1, 4, 5];
// In place of the number of a function or a place.
const NONE = -1;

/**
 * @param {string} base64
 * @returns {Promise<Packed>}
 */
function unpack(base64) {
	const text = atob(base64);
	const bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	// Debian 12's TypeScript is older than this class.
	const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");
	return new Response(new Blob([bytes]).stream().pipeThrough(inflater)).json();
}

/**
 * The address refers to a function by its name, so no two may have the same.
 * @param {Packed} packed
 */
function readFunctions(packed) {
	/** @type {Map<string, number>} */
	const functionsByName = new Map();
	const functions = packed.functions.map((fields, number) => {
		const [brief, full, formerName, file, module, line, owner, symbol] =
			fields || ["", "", "", "", "", 0, OWN_CODE, ""];
		const name = functionsByName.has(brief) ? `${brief} #${number}` : brief;
		if (fields)
			functionsByName.set(name, number);
		return {name, fullName: full || name, formerName, file, module, line, owner, symbol};
	});
	return {functions, functionsByName};
}

/**
 * @param {Packed} packed
 * @returns {Profile}
 */
function readProfile(packed) {
	const placeFunctions = Int32Array.from(packed.places.map(place => place ? place[0] : NONE));
	const positions = packed.places.map(place => place ? place[1] : "");
	const stacks = readStacks(packed, placeFunctions);
	const {columns, marks, ids, kept} = packed;
	return {...readFunctions(packed), placeFunctions, positions, stacks, columns, marks, ids, kept};
}

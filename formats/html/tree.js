// The report's data, and the call tree made from it.

/**
 * @typedef {{name: string, position: string}} Place
 * @typedef {Place & {kind: string, before: number, after: number, beforeText: string, afterText: string,
 *     size: number, difference: string, ratio: string, contexts: number, stack: Place[]}} Change
 * @typedef {{verdict: string, scale: number, changes: Change[]}} Diff
 * @typedef {{title: string, noun: string, amount: string, isBytes: boolean, hasClasses: boolean, isSampled: boolean,
 *     cards: {label: string, figure: string, note: string}[], diff?: Diff,
 *     functions: [string, string, string, number][], nodes: number[][], foldedFrames: number}} Report
 * @typedef {{name: string, fullName: string, file: string, isLibrary: boolean}} Func
 * @typedef {{func: Func, parent: Frame | null, children: Map<Func, Frame>, own: number[], total: number[]}} Frame
 * @typedef {{func: Func, own: number[], total: number[]}} FunctionSums
 */

// The places in a frame's values: of any report, of a profile, and of a diff.
const WIDTH = 0;
const [COLD, HOT] = [1, 2];
const [BEFORE, AFTER, CHANGED, FLIPPED, RETAINED] = [1, 2, 3, 4, 5];

/** @type {Func} */
const ROOT = {name: "all", fullName: "all", file: "", isLibrary: false};
/** @type {Func} */
const FOLDED = {name: "(folded)", fullName: "Frames too small or too deep to keep", file: "", isLibrary: false};

/** @returns {number[]} */
function noValues() {
	return [0, 0, 0, 0, 0, 0];
}

/**
 * @param {number[]} sum
 * @param {number[]} more
 */
function addValues(sum, more) {
	more.forEach((value, place) => {
		sum[place] += value;
	});
}

/**
 * @param {Report} report
 * @returns {Func[]}
 */
function readFunctions(report) {
	return report.functions.map(([name, fullName, file, isLibrary]) =>
		({name, fullName: fullName || name, file, isLibrary: Boolean(isLibrary)}));
}

/**
 * @param {Func} func
 * @param {Frame | null} parent
 * @returns {Frame}
 */
function newFrame(func, parent) {
	return {func, parent, children: new Map(), own: noValues(), total: noValues()};
}

/**
 * What a hidden frame has goes to its caller. A stack that starts in a library keeps its first frame.
 * @param {Report} report
 * @param {Func[]} functions
 * @param {boolean} showsLibrary
 * @returns {Frame}
 */
function buildTree(report, functions, showsLibrary) {
	const root = newFrame(ROOT, null);
	const frames = [root];
	/** @type {Frame[]} */
	const frameOfNode = [];
	const leadsToOwnCode = markPathsToOwnCode(report, functions);
	report.nodes.forEach(([parentNode, functionNumber, ...values], node) => {
		let frame = node ? frameOfNode[parentNode] : root;
		const func = functionNumber < 0 ? FOLDED : functions[functionNumber];
		if (node && (showsLibrary || !func.isLibrary || (frame === root && !leadsToOwnCode[node]))) {
			let child = frame.children.get(func);
			if (!child) {
				child = newFrame(func, frame);
				frame.children.set(func, child);
				frames.push(child);
			}
			frame = child;
		}
		frameOfNode.push(frame);
		addValues(frame.own, values);
	});
	for (const frame of frames.reverse()) {
		addValues(frame.total, frame.own);
		if (frame.parent)
			addValues(frame.parent.total, frame.total);
	}
	return root;
}

/**
 * @param {Report} report
 * @param {Func[]} functions
 * @returns {boolean[]} by node: whether it, or anything below it, is not a library's
 */
function markPathsToOwnCode(report, functions) {
	const marks = report.nodes.map(() => false);
	for (let node = report.nodes.length - 1; node > 0; node--) {
		const [parent, functionNumber] = report.nodes[node];
		if (marks[node] || (functionNumber >= 0 && !functions[functionNumber].isLibrary))
			marks[node] = marks[parent] = true;
	}
	return marks;
}

/**
 * @param {Frame} frame
 * @returns {Frame[]} from the root down to the frame
 */
function pathTo(frame) {
	return frame.parent ? [...pathTo(frame.parent), frame] : [frame];
}

/**
 * The frame at the same path in another tree, or as near as that has one.
 * @param {Frame} frame
 * @param {Frame} root
 */
function sameFrameIn(frame, root) {
	return pathTo(frame).reduce((found, step) => found.children.get(step.func) || found, root);
}

/**
 * A recursive function counts once in its total.
 * @param {Frame} top
 * @returns {FunctionSums[]}
 */
function sumByFunction(top) {
	/** @type {Map<Func, FunctionSums>} */
	const sums = new Map();
	/** @type {Set<Func>} */
	const onPath = new Set();
	/** @param {Frame} frame */
	function visit(frame) {
		const sum = sums.get(frame.func) || {func: frame.func, own: noValues(), total: noValues()};
		const isOutermost = !onPath.has(frame.func);
		sums.set(frame.func, sum);
		addValues(sum.own, frame.own);
		if (isOutermost)
			addValues(sum.total, frame.total);
		onPath.add(frame.func);
		frame.children.forEach(visit);
		if (isOutermost)
			onPath.delete(frame.func);
	}
	visit(top);
	sums.delete(ROOT);
	return [...sums.values()];
}

/**
 * @param {Frame} frame
 * @param {Set<Func>} funcs
 * @returns {number[]} the values of the stacks below the frame that pass through any of the functions
 */
function sumThrough(frame, funcs) {
	if (funcs.has(frame.func))
		return frame.total;
	const sum = noValues();
	frame.children.forEach(child => addValues(sum, sumThrough(child, funcs)));
	return sum;
}

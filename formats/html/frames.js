// The call tree behind the graph, from the callers down or from the leaves up. It grows only where it is looked at.

/**
 * @typedef {object} Frame
 * @property {number} func NONE for the root
 * @property {Frame | null} parent
 * @property {number} depth 0 for the root
 * @property {number} from
 * @property {number} to its contexts lie between these two in the tree's order
 * @property {number} left
 * @property {number} width
 * @property {Frame[] | null} children the widest first; null until they are asked for
 * @property {Values | null} values likewise
 */

class CallTree {
	/**
	 * @param {Profile} profile
	 * @param {Stacks} stacks
	 * @param {Amounts} amounts
	 * @param {Int32Array} contexts
	 * @param {boolean} isInverted
	 * @param {number} start the function at which each stack is entered, or NONE for its end
	 */
	constructor(profile, stacks, amounts, contexts, isInverted, start) {
		this.placeCount = profile.positions.length;
		this.stacks = stacks;
		this.all = contexts;
		this.amounts = amounts;
		this.isInverted = isInverted;
		this.start = start;
		this.direction = isInverted ? -1 : 1;
		// By context: the frame that the tree starts with, and how many it has from there on.
		this.firsts = new Int32Array(stacks.starts.length);
		this.depths = new Int32Array(stacks.starts.length);
		this.order = contextsThat(contexts, context => this.enter(context));
		// Beside the order: how many levels a context is known to share with the one before it.
		this.shared = new Int32Array(this.order.length);
		// Room for split().
		this.spareOrder = new Int32Array(this.order.length);
		this.spareShared = new Int32Array(this.order.length);
		this.runEnds = new Int32Array(this.order.length);
		this.goesTo = new Int32Array(this.order.length);
		this.childOfFunction = new Int32Array(profile.functions.length).fill(NONE);
		const values = sumOf(amounts, this.order);
		/** @type {Frame} */
		this.root = {func: NONE, parent: null, depth: 0, from: 0, to: this.order.length, left: 0, width: values[WIDTH],
			children: null, values};
	}

	/**
	 * @param {number} context
	 * @returns {boolean} whether it is in the tree
	 */
	enter(context) {
		const {starts, funcs} = this.stacks;
		let depth = starts[context + 1] - starts[context];
		let first = this.isInverted ? starts[context + 1] - 1 : starts[context];
		for (; depth && this.start !== NONE && funcs[first] !== this.start; depth--)
			first += this.direction;
		this.firsts[context] = first;
		this.depths[context] = depth;
		return depth > 0;
	}

	/** @param {Frame} frame */
	contextsOf(frame) {
		return this.order.subarray(frame.from, frame.to);
	}

	/** @param {Frame} frame */
	valuesOf(frame) {
		return frame.values || (frame.values = sumOf(this.amounts, this.contextsOf(frame)));
	}

	/**
	 * @param {Frame} parent
	 * @returns {Frame[]}
	 */
	childrenOf(parent) {
		return parent.children || (parent.children = this.split(parent));
	}

	/**
	 * @param {number} context
	 * @param {number} depth
	 * @returns {number} the function that follows that depth, or NONE
	 */
	nextFunction(context, depth) {
		return depth < this.depths[context] ? this.stacks.funcs[this.firsts[context] + this.direction * depth] : NONE;
	}

	/**
	 * Neighbours share most of their stacks. Each pair is compared once, so most levels need no look at a stack.
	 * @param {Frame} parent
	 * @param {number} from in its part of the order
	 * @returns {number} the end of the run of contexts that go on to the same function as that one
	 */
	endOfRun({to, depth}, from) {
		const {order, shared, firsts, depths, direction, stacks: {funcs}} = this;
		for (let i = from + 1; i < to; i++) {
			if (shared[i] > depth)
				continue;
			const first = firsts[order[i - 1]], second = firsts[order[i]];
			const most = Math.min(depths[order[i - 1]], depths[order[i]]);
			let level = depth;
			while (level < most && funcs[first + direction * level] === funcs[second + direction * level])
				level++;
			if (level === depth)
				return i;
			shared[i] = level;
		}
		return to;
	}

	/**
	 * Sorts the frame's contexts by the function that each goes on to. Those that end in it come last.
	 * @param {Frame} parent
	 * @returns {Frame[]}
	 */
	split(parent) {
		const {order, runEnds, goesTo, childOfFunction, amounts: {size, numbers}} = this;
		/** @type {Frame[]} */
		const found = [];
		for (let i = parent.from; i < parent.to;) {
			const end = runEnds[i] = this.endOfRun(parent, i);
			const func = this.nextFunction(order[i], parent.depth);
			// Most wide frames pass all their contexts on to one callee, which needs no sorting and no sums.
			if (end - i === parent.to - parent.from)
				return func === NONE ? [] : [{...parent, func, parent, depth: parent.depth + 1}];
			goesTo[i] = func;
			if (func === NONE) {
				i = end;
				continue;
			}
			if (childOfFunction[func] === NONE) {
				childOfFunction[func] = found.length;
				found.push({func, parent, depth: parent.depth + 1, from: 0, to: 0, left: 0, width: 0, children: null,
					values: null});
			}
			const child = found[goesTo[i] = childOfFunction[func]];
			child.to += end - i;
			let {width} = child;
			for (; i < end; i++)
				width += numbers[order[i] * size];
			child.width = width;
		}
		const children = [...found].sort((a, b) => b.width - a.width || a.func - b.func);
		let {from: next, left} = parent;
		for (const child of children) {
			const count = child.to;
			child.from = child.to = next;
			child.left = left;
			next += count;
			left += child.width;
			childOfFunction[child.func] = NONE;
		}
		this.moveRuns(parent, found, next);
		return children;
	}

	/**
	 * @param {Frame} parent
	 * @param {Frame[]} found its children, each of which ends where its next run belongs
	 * @param {number} rest where the contexts belong that go to none
	 */
	moveRuns({from, to}, found, rest) {
		const {order, shared, runEnds, goesTo, spareOrder, spareShared} = this;
		spareOrder.set(order.subarray(from, to), from);
		spareShared.set(shared.subarray(from, to), from);
		const ended = {to: rest};
		for (let i = from; i < to;) {
			const child = goesTo[i] === NONE ? ended : found[goesTo[i]];
			let next = child.to;
			for (const end = runEnds[i]; i < end; i++, next++) {
				order[next] = spareOrder[i];
				shared[next] = spareShared[i];
			}
			child.to = next;
		}
	}

	/**
	 * @param {Frame} frame not the root
	 * @returns {number} the line that most of its width runs through
	 */
	heaviestPlace(frame) {
		const widths = new Float64Array(this.placeCount);
		let heaviest = 0;
		for (let i = frame.from; i < frame.to; i++) {
			const context = this.order[i];
			const place = this.stacks.steps[this.firsts[context] + this.direction * (frame.depth - 1)] >> 1;
			widths[place] += this.amounts.numbers[context * this.amounts.size];
			heaviest = widths[place] > widths[heaviest] ? place : heaviest;
		}
		return heaviest;
	}

	/**
	 * @param {Frame} frame
	 * @param {Uint8Array} hits by frame of the stacks
	 */
	isHit(frame, hits) {
		const offset = this.direction * (frame.depth - 1);
		for (let i = frame.from; frame.depth && i < frame.to; i++)
			if (hits[this.firsts[this.order[i]] + offset])
				return true;
		return false;
	}

	/**
	 * @param {Frame[]} siblings next to each other
	 * @param {Uint8Array} hits
	 * @returns {number} the width of the contexts that have a hit in those frames or below them
	 */
	widthOfHits(siblings, hits) {
		let width = 0;
		for (let i = siblings[0].from; i < siblings[siblings.length - 1].to; i++) {
			const context = this.order[i];
			let level = siblings[0].depth - 1;
			while (level < this.depths[context] && !hits[this.firsts[context] + this.direction * level])
				level++;
			if (level < this.depths[context])
				width += this.amounts.numbers[context * this.amounts.size];
		}
		return width;
	}
}

/**
 * @param {Frame} frame
 * @returns {Frame[]} from the root down to the frame
 */
function pathTo(frame) {
	const path = [frame];
	for (let above = frame.parent; above; above = above.parent)
		path.push(above);
	return path.reverse();
}

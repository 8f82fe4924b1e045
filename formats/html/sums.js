// The figures of functions, lines, callers and callees. They are summed from the contexts, never from what is drawn.

/**
 * @typedef {ArrayLike<number>} Values What a reading keeps of a context, or a sum of those. The first is the width.
 * @typedef {{size: number, numbers: Float64Array}} Amounts So many values for each context.
 */
const WIDTH = 0;

/**
 * @param {Amounts} amounts
 * @param {Int32Array} contexts
 * @returns {Values}
 */
function sumOf({size, numbers}, contexts) {
	const sum = new Float64Array(size);
	for (let value = 0; value < size; value++) {
		let total = 0;
		for (let i = 0; i < contexts.length; i++)
			total += numbers[contexts[i] * size + value];
		sum[value] = total;
	}
	return sum;
}

/** A row for each function or place. A context counts once in a row, however often it recurses. */
class Sums {
	/**
	 * @param {Amounts} amounts
	 * @param {number} count
	 */
	constructor({size, numbers}, count) {
		this.size = size;
		this.numbers = numbers;
		this.owns = new Float64Array(count * size);
		this.totals = new Float64Array(count * size);
		this.lastContexts = new Int32Array(count).fill(NONE);
		/** @type {number[]} those that have anything */
		this.rows = [];
	}

	/**
	 * @param {number} row
	 * @param {number} context
	 * @param {boolean} isLeaf
	 */
	add(row, context, isLeaf) {
		const {size, numbers, owns, totals, lastContexts} = this;
		if (lastContexts[row] !== context) {
			if (lastContexts[row] === NONE)
				this.rows.push(row);
			lastContexts[row] = context;
			for (let value = 0; value < size; value++)
				totals[row * size + value] += numbers[context * size + value];
		}
		for (let value = 0; isLeaf && value < size; value++)
			owns[row * size + value] += numbers[context * size + value];
	}

	/** @param {number} row */
	own(row) {
		return this.owns.subarray(row * this.size, (row + 1) * this.size);
	}

	/** @param {number} row */
	total(row) {
		return this.totals.subarray(row * this.size, (row + 1) * this.size);
	}
}

/**
 * @param {Profile} profile
 * @param {Float64Array} widths by place
 * @returns {Int32Array} by function, its place with the most width, or NONE
 */
function heaviestPlaces(profile, widths) {
	const heaviest = new Int32Array(profile.functions.length).fill(NONE);
	for (let place = 0; place < widths.length; place++) {
		const func = profile.placeFunctions[place];
		if (widths[place] && (heaviest[func] === NONE || widths[place] > widths[heaviest[func]]))
			heaviest[func] = place;
	}
	return heaviest;
}

/**
 * @typedef {{sums: Sums, places: Int32Array}} FunctionSums with the line of each function to look at first
 * @param {Profile} profile
 * @param {Stacks} stacks
 * @param {Amounts} amounts
 * @param {Int32Array} contexts
 * @returns {FunctionSums}
 */
function sumByFunction(profile, {starts, steps, funcs, shared: known}, amounts, contexts) {
	const sums = new Sums(amounts, profile.functions.length);
	const widths = new Float64Array(profile.positions.length);
	const {size, numbers} = amounts;
	const {owns, totals} = sums;
	// Neighbouring contexts share most of their stacks. So each level of the stack in hand gathers what runs through
	// it, and passes that to its function and to its caller once it is left.
	const deepest = contexts.reduce((most, context) => Math.max(most, starts[context + 1] - starts[context]), 0);
	const gathered = new Float64Array((deepest + 1) * size);
	const timesOnStack = new Int32Array(profile.functions.length);
	let [start, depth] = [0, 0];
	for (let i = 0; i <= contexts.length; i++) {
		// An empty stack after the last leaves all levels.
		const next = i < contexts.length ? starts[contexts[i]] : 0;
		const end = i < contexts.length ? starts[contexts[i] + 1] : 0;
		let shared = i && i < contexts.length && contexts[i] === contexts[i - 1] + 1 ? known[contexts[i]] : 0;
		while (shared < depth && next + shared < end && funcs[start + shared] === funcs[next + shared])
			shared++;
		for (; depth > shared; depth--) {
			const func = funcs[start + depth - 1];
			const isOutermost = --timesOnStack[func] === 0;
			if (isOutermost && !totals[func * size])
				sums.rows.push(func);
			for (let value = 0; value < size; value++) {
				const amount = gathered[depth * size + value];
				gathered[depth * size + value] = 0;
				gathered[(depth - 1) * size + value] += amount;
				totals[func * size + value] += isOutermost ? amount : 0;
			}
		}
		for (start = next; start + depth < end; depth++)
			timesOnStack[funcs[start + depth]]++;
		for (let value = 0; depth && value < size; value++) {
			gathered[depth * size + value] += numbers[contexts[i] * size + value];
			owns[funcs[end - 1] * size + value] += numbers[contexts[i] * size + value];
		}
		if (depth)
			widths[steps[end - 1] >> 1] += numbers[contexts[i] * size];
	}
	return {sums, places: heaviestPlaces(profile, widths)};
}

/**
 * @param {Profile} profile
 * @param {Stacks} stacks
 * @param {Amounts} amounts
 * @param {Int32Array} contexts
 * @param {number} func
 * @returns {{whole: Sums, lines: Sums, callers: FunctionSums, callees: FunctionSums}} `whole` has one row
 */
function sumAround(profile, {starts, steps, funcs}, amounts, contexts, func) {
	const whole = new Sums(amounts, 1);
	const lines = new Sums(amounts, profile.positions.length);
	const callers = new Sums(amounts, profile.functions.length);
	const callees = new Sums(amounts, profile.functions.length);
	const calls = new Float64Array(profile.positions.length);
	for (let i = 0; i < contexts.length; i++) {
		const context = contexts[i];
		const leaf = starts[context + 1] - 1;
		for (let frame = starts[context]; frame <= leaf; frame++) {
			if (funcs[frame] !== func)
				continue;
			whole.add(0, context, frame === leaf);
			lines.add(steps[frame] >> 1, context, frame === leaf);
			if (frame < leaf)
				callees.add(funcs[frame + 1], context, false);
			if (frame > starts[context]) {
				callers.add(funcs[frame - 1], context, false);
				calls[steps[frame - 1] >> 1] += amounts.numbers[context * amounts.size];
			}
		}
	}
	const noPlaces = new Int32Array(profile.functions.length).fill(NONE);
	return {whole, lines, callers: {sums: callers, places: heaviestPlaces(profile, calls)},
		callees: {sums: callees, places: noPlaces}};
}

// The stacks of all contexts, end to end in flat arrays, so that a million frames are walked in a few milliseconds.

/**
 * @typedef {object} Stacks A context's frames run from its start to the next one's, from the root to the leaf.
 * @property {Int32Array} starts
 * @property {Int32Array} steps by frame: twice its place, and 1 if it is inlined
 * @property {Int32Array} funcs by frame
 * @property {Int32Array} shared by context: at least so many of its first frames are those of the one before
 */

/**
 * @param {Packed} packed
 * @param {Int32Array} placeFunctions
 * @returns {Stacks}
 */
function readStacks(packed, placeFunctions) {
	const numbers = packed.stacks;
	const starts = new Int32Array(packed.marks.length + 1);
	const steps = new Int32Array(packed.frames);
	const shared = new Int32Array(packed.marks.length);
	let end = 0;
	for (let context = 0, next = 0; context < packed.marks.length; context++) {
		for (let left = shared[context] = numbers[next++], from = context && starts[context - 1]; left; left--)
			steps[end++] = steps[from++];
		for (let added = numbers[next++]; added; added--)
			steps[end++] = numbers[next++];
		starts[context + 1] = end;
	}
	const funcs = new Int32Array(end);
	for (let frame = 0; frame < end; frame++)
		funcs[frame] = placeFunctions[steps[frame] >> 1];
	return {starts, steps, funcs, shared};
}

/**
 * Each stack keeps the frames that are nearest to the user's own code, so it ends in the function that `show` names.
 * @param {Profile} profile
 * @returns {Stacks}
 */
function withoutLibraries({stacks, functions}) {
	const owners = Uint8Array.from(functions.map(func => func.owner));
	const starts = new Int32Array(stacks.starts.length);
	const steps = new Int32Array(stacks.steps.length);
	const funcs = new Int32Array(stacks.steps.length);
	const shared = new Int32Array(stacks.shared.length);
	let end = 0;
	for (let context = 0, lastNearest = NONE; context + 1 < starts.length; context++) {
		const firstNew = stacks.starts[context] + stacks.shared[context];
		let nearest = STANDARD_LIBRARY, known = 0;
		for (let frame = stacks.starts[context]; frame < stacks.starts[context + 1]; frame++) {
			const owner = owners[stacks.funcs[frame]];
			if (owner < nearest) {
				nearest = owner;
				end = starts[context];
				known = 0;
			}
			if (owner === nearest) {
				steps[end] = stacks.steps[frame];
				funcs[end++] = stacks.funcs[frame];
				known += Number(frame < firstNew);
			}
		}
		shared[context] = nearest === lastNearest ? known : 0;
		lastNearest = nearest;
		starts[context + 1] = end;
	}
	return {starts, steps: steps.subarray(0, end), funcs: funcs.subarray(0, end), shared};
}

/**
 * A typed array's own filter takes several times as long.
 * @param {Int32Array} contexts
 * @param {(context: number) => boolean} passes
 */
function contextsThat(contexts, passes) {
	const found = new Int32Array(contexts.length);
	let count = 0;
	for (let i = 0; i < contexts.length; i++)
		if (passes(contexts[i]))
			found[count++] = contexts[i];
	return found.subarray(0, count);
}

/**
 * @param {Stacks} stacks
 * @param {number} context
 * @param {Uint8Array} hits by frame
 */
function hasHit({starts}, context, hits) {
	for (let frame = starts[context], end = starts[context + 1]; frame < end; frame++)
		if (hits[frame])
			return true;
	return false;
}

/**
 * @param {Stacks} stacks
 * @param {Int32Array} contexts
 * @param {Uint8Array} hits
 */
function contextsWithHits(stacks, contexts, hits) {
	return contextsThat(contexts, context => hasHit(stacks, context, hits));
}

/**
 * @param {Stacks} stacks
 * @param {number} func
 * @returns {Uint8Array} by frame, whether it is in the function
 */
function framesIn({funcs}, func) {
	const hits = new Uint8Array(funcs.length);
	for (let frame = funcs.indexOf(func); frame >= 0; frame = funcs.indexOf(func, frame + 1))
		hits[frame] = 1;
	return hits;
}

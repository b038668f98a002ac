// The end-to-end rig. A test file starts a World, fills it, starts an Editor in it, and closes the World at its end.
export { Editor } from './editor';
export { briefly, eventually, patienceMs } from './process';
export { branch, edit, sampleProject, titles, type Sample } from './sample';
export { World, type Chat, type Repo, type Step, type Turn } from './world';

import type { Note } from '../../../contract/index.ts';
import { createStore } from '../../data/store.ts';

export const noteKey = ({ folderId, topic }: Pick<Note, 'folderId' | 'topic'>): string => `${folderId} ${topic}`;

/** The key of the note that the Notes view shows. */
export const chosenNote = createStore<string | undefined>(undefined);
